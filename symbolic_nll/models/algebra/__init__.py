"""Formulas handled as they were written, with signs from the kernel."""
