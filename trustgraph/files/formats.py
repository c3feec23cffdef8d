"""Files that are no table of pairs. Each is refused by name, with a way to get one."""

import re

from trustgraph.core.errors import InputError

_SAVE = "NetworkX makes one with nx.to_pandas_edgelist(nx.{}.to_directed()).to_csv('edges.csv', index=False)"
_NO_PAIRS = "{}, and no table of pairs: {}"
_BY_BYTES = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted workbook: save it as plain .xlsx or as CSV",
    rb"\xfd7zXZ|\x28\xb5\x2f\xfd|BZh\d1AY": "packed with xz, zstd or bzip2: unpack it, or use gzip",
    rb"version https://git-lfs": "a Git LFS pointer, not the data: fetch that with git lfs pull",
}
# By how the text starts, after any comments: the format's name, and the call of NetworkX that reads it.
_GRAPHS = {
    r"(?s:<.*<gexf|<gexf)": ("GEXF", "read_gexf(FILE)"),
    r"(?s:<.*<graphml|<graphml)": ("GraphML", "read_graphml(FILE)"),
    r"((creator|version) .*\s+)*graph\s*\[": ("GML", "read_gml(FILE, label='id')"),
    r"\*(vertices|network|arcs|edges)\b": (
        "a Pajek network (convert its *Arcs and its *Edges apart)",
        "read_pajek(FILE)",
    ),
    r"(strict )?(di)?graph\b[^\n,]*\s*\{": ("a Graphviz graph", "nx_pydot.read_dot(FILE)"),
    r'(?s:\{.*"nodes"\s*:\s*\[\s*\{)': ("a graph in JSON", "node_link_graph(json.load(open(FILE)))"),
    r"([^\s,]+[ \t,]){2}\{('\w+':|\}\r?\n)": (
        "a NetworkX list of dicts",
        "read_edgelist(FILE, create_using=nx.DiGraph)",
    ),
}
_ADJACENCY = _NO_PAIRS.format("an adjacency list", _SAVE.format("read_adjlist(FILE, create_using=nx.DiGraph)"))
_BY_TEXT = {
    r"%+ ?MatrixMarket": "a Matrix Market file, and no table of pairs: save the cells that scipy.io.mmread gives",
    **{
        rf"\s*+([#%/].*\s+)*+(?:{mark})": _NO_PAIRS.format(name, _SAVE.format(call))
        for mark, (name, call) in _GRAPHS.items()
    },
    r'.*\b_start"?,"?_end"?,"?_type|\{"type": ?"node"': _NO_PAIRS.format(
        "APOC's export of nodes and relationships",
        "export a query that returns source, target and type, or use `attach`",
    ),
    r"nodedef>|dl\s+n\s*=|(c .*\s+)*p \w+ \d+ \d+\s": _NO_PAIRS.format(
        "a GDF, DL or DIMACS graph", "export its edges as CSV"
    ),
    r"\s*+(#.*\s+)*+[0-9a-f]{32,64}:\d+:\s": "GnuPG's owner trust, whose numbers are codes and no weights: list "
    "the keys with 4, 5 or 6 in a file for --trust, and those with 3 (never) in one for --distrust",
    r"\s*<(\?xml|!doctype|html)": "XML or HTML: save it as a list of rows",
    r'\s*(\[\s*[\[{"]|\{\s*\n\s*")': "JSON: save it as JSON Lines, with an object on each line, or as CSV",
}


def refuse_other_bytes(name: str, start: bytes) -> None:
    for mark, problem in _BY_BYTES.items():
        if re.match(mark, start):
            raise InputError(f"{name} is {problem}.")


def refuse_other_text(name: str, start: str) -> None:
    for mark, problem in _BY_TEXT.items():
        if re.match(mark, start[:10_000], re.I):
            raise InputError(f"{name} is {problem}.")


def refuse_adjacency(name: str, lines: list[str]) -> None:
    """For lines whose cells are set apart by spaces. Titles stand in the upper half, and hold words."""
    rows = [line.split() for at, line in enumerate(lines) if at >= len(lines) // 2 or not re.search(r"[^\d\s]", line)]
    widths = set(map(len, rows))
    if name.endswith((".adjlist", ".metis")) or len(widths) > 2 or (1 in widths and max(widths) > 2):
        metis = "In a METIS file, first drop the top line, and start each other one with its number"
        raise InputError(f"{name} has rows of any length, so it seems to be {_ADJACENCY}. {metis}.")
