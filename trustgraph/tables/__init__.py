"""Users' tables, from files or DataFrames, as checked rows."""
