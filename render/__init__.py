"""The templates and styles of every output format."""
