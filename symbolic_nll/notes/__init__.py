"""Documents to checked steps: `reading`, then `judging` in the light of `knowledge`."""
