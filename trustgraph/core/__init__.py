"""What every layer shares: errors, ids, times, checks, words, progress and logs."""
