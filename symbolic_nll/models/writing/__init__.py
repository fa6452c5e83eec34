"""The argument from a density to its loss, in a chosen notation."""
