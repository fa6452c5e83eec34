"""One recursive-descent grammar for LaTeX and plain text. Its modules call one another."""
