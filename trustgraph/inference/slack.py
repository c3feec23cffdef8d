"""Margins that keep results the same whatever the order in which weights were added up."""

# Relative slack of the `precision` and `min_weight` tests.
SLACK = 1e-9
# Weights often land exactly on a rounding boundary; this moves them all to one side of it.
NUDGE = 1 + 3e-12
# Rounding moves a weight by under 1e-8 of itself, so nothing below this share of a weight can tie with it.
TIE_MARGIN = 1 - 1e-7
# A user whose weights add up to less passes on only that part of their mass, as dividing by less would overflow.
LEAST_TOTAL = 1e-308
