"""The only code that may say proved or refuted."""
