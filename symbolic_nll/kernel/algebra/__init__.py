"""Normal forms: two expressions with the same normal form are equal where both are defined."""
