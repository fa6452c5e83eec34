"""Timings of every interface. Run them with `make benchmark`."""
