"""The default model. `regularized_factorization` is its socially regularized matrix factorization."""
