"""Verdicts that follow the replica: a full pass now and then, and each change since at its own cost."""
