"""Written trees to a sequent and its suppositions. All guessing lives here, and shows."""
