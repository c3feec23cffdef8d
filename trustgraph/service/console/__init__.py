"""The moderator's console: pages that the server renders from templates, with forms for actions."""
