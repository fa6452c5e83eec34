"""Theorems and refutations of sequents. Trusted: nothing else can make either."""
