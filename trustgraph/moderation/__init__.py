"""A moderator's work: actions with their previews and their undoing, history, the audit log, tokens and sign-ins."""
