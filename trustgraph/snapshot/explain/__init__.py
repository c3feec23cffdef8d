"""Why one user does or doesn't trust another, in numbers, words and pictures."""
