- id: symbolic-nll
  name: symbolic-nll check
  description: Check the steps of the derivations in notes.
  entry: symbolic-nll check --allow-empty
  language: python
  files: (?i)\.(tex|ltx|rnw|md|markdown|mdx|qmd|rmd|ipynb|txt)$
