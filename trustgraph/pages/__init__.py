"""Pictures, as HTML pages that need no network."""

from trustgraph.pages.page import render, write_page

__all__ = ["render", "write_page"]
