"""The units of a path's cost under influence. influence.py explains them."""

PASSED = 8
# Above any cost, and three of them still fit an int64.
NO_PATH = 2**61
