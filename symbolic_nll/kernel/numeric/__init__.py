"""Values at sample points, in exact rationals and Arb balls."""
