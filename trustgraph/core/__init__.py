"""What every layer shares: errors, ids, matrices, settings, reports, progress and threads."""
