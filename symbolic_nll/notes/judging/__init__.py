"""The argument followed step by step: what is claimed, and when a counterexample is a slip."""
