"""Writing statements, ratings and events, from edits and from loads, and forgetting a user."""
