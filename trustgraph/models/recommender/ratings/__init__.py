"""The half of the Recommender that predicts ratings."""
