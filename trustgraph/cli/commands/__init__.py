"""The commands. `app.py` lists them, and imports a module only when one of its commands is asked for."""
