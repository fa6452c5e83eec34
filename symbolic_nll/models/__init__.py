"""Noise models and the losses that follow from them."""
