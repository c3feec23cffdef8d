"""Users' tables in, exports out."""
