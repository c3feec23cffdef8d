"""The site that `make docs` builds. It needs no network, and neither do its pages."""

import re
from importlib.metadata import version as installed

import typer.main
from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from trustgraph.cli.app import COMMANDS, app_for

project, release = "trustgraph", installed("trustgraph-neo4j")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_show_copyright, highlight_language = "furo", False, "text"
myst_heading_anchors = 4
suppress_warnings = ["misc.highlighting_failure"]  # Pygments knows only part of Cypher.
default_role = "literal"
autodoc_member_order, autodoc_typehints = "bysource", "description"
autodoc_typehints_description_target = "documented_params"


class CommandLine(SphinxDirective):
    """Every command with its arguments and options, from the program itself."""

    def run(self):
        sections = []
        for name in [*COMMANDS, "server"]:
            command = typer.main.get_command(app_for(name)).commands[name]
            below = getattr(command, "commands", {"": command})
            sections += [self._section(f"{name} {part}".strip(), one) for part, one in below.items()]
        return sections

    def _section(self, name, command):
        arguments = [one.name.upper() for one in command.params if one.param_type_name == "argument"]
        section = nodes.section(ids=[f"command-{name.replace(' ', '-')}"])
        section += [nodes.title(text=name), nodes.literal_block(text=" ".join(["trustgraph", name, *arguments]))]
        options, context = nodes.definition_list(), typer.Context(command)
        for term, words in filter(None, (one.get_help_record(context) for one in command.params)):
            if words := re.sub(r"\s*\\?\[required]", "", words).replace("\\[", "["):
                meaning = nodes.definition("", nodes.paragraph(text=words))
                options += nodes.definition_list_item("", nodes.term("", "", nodes.literal(text=term)), meaning)
        section += [nodes.paragraph(text=command.help), options]
        return section


def setup(app):
    app.add_directive("command-line", CommandLine)
