"""A graph and its model held in memory, which follow the database. The service answers from these."""
