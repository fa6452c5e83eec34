"""From derivations to pages and figures."""
