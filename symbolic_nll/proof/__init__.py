"""Claims as people give them, and chains of checked steps."""
