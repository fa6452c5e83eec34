"""Losses as code."""
