"""What calls return. Each report is frozen, its fields are what `--json` prints, and `lines()` gives its words."""
