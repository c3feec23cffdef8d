"""What a moderator should look at: findings, joined into cases and ranked by harm. All of it is pure."""
