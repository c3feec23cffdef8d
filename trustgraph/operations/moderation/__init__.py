"""A moderator's work: cases, actions with their previews and their undoing, the audit log, and named tokens."""
