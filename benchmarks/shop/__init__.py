"""The Recommender as a shop uses it: under attack, on an item's page, and refitted every night."""
