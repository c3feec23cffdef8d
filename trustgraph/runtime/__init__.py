"""What a process keeps of one database, and what keeps that fresh."""
