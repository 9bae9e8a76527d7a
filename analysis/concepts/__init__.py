"""Concept detection after part B of Hauptmann and others (2005). docs/methods/concepts.md states each choice.

`X` is a record array from `shots.describe_shots`, with a field for each modality. `y` has a column for each
concept: 1 where it is shown, 0 where not, and NaN where nobody judged. One concept may be given as a vector.
"""
