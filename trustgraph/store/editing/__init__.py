"""Writing statements, ratings and events, with their history and the rules on replays."""
