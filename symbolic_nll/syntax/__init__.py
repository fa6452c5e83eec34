"""The written tree, its parser and printers, and the bridge to SymPy."""
