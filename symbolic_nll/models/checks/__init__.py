"""Whether a formula is a density, and its mass and moments."""
