"""Does the moderator's queue put the right cases first, and what do its pages cost?"""
