"""The shape of a signed graph as a whole: its factions, and how balanced it is. All of it is pure."""
