"""From documents to checked steps."""
