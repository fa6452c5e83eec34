"""Typed terms and sequents: what a claim means once nothing is left implicit. Trusted."""
