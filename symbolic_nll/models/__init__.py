"""Densities, the losses that they give, and what those losses mean."""
