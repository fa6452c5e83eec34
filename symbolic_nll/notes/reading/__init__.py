"""Files to statements, with the place of every character. Nothing is judged here."""
