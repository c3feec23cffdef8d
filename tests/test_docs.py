"""Every `python` and `console` block of the manual runs, page by page, and a console block prints what it shows.

A page's blocks share one database, which is emptied at the start and at each `<!-- new database -->`.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEW_DATABASE = "<!-- new database -->"
by_name = {"ids": lambda page: page.name}


def comparable(text):
    """The words of an output. Only clock times and the log's ids may differ."""
    return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\b[0-9a-f]{16}\b", "ANY", text).split()


def assert_shown(shown, printed):
    """A line of `...` stands for any lines."""
    parts = (" ".join(comparable(part)) for part in re.split(r"^\.\.\.$", shown, flags=re.MULTILINE))
    assert re.fullmatch(".*".join(map(re.escape, parts)), " ".join(comparable(printed))), printed


def run_block(language, code, page, names, cli, database):
    if language == "python":
        exec(compile(code, str(page), "exec"), names)
    elif language == "cypher":
        database.run(code)
    else:
        for session in re.split(r"^\$ ", code.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            command, _, shown = session.partition("\n")
            program, *arguments = shlex.split(command)
            outcome = cli(*arguments)
            assert program == "trustgraph"
            assert_shown(shown, outcome.err if outcome.code == 2 else outcome.out)
            assert outcome.code != 2 or shown


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], **by_name)
def test_snippets_run(page, cli, database, graph, tmp_path, request, monkeypatch):
    monkeypatch.setenv("LOGNAME", "admin")
    if "$ trustgraph detach --purge" in page.read_text():
        request.addfinalizer(graph.install_trigger)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for number, part in enumerate(page.read_text().split(NEW_DATABASE)):
        if number:
            database.empty()
        names = {}
        for language, code in BLOCK.findall(part):
            run_block(language, code, page, names, cli, database)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], **by_name)
def test_links_lead_somewhere(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())
    assert [link for link in links if not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
