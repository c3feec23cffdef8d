"""The half of the Recommender that ranks items."""
