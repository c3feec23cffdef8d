"""What a moderator should look at: five kinds of findings, joined into cases and ranked by harm. All of it is pure."""
