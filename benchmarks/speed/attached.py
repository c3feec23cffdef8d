"""Attached graphs beside a loaded one, and factions beside inference."""

import statistics

import numpy as np

import trustgraph as tg
from benchmarks import datasets
from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site, new_site
from trustgraph.compute.threads import pieces

_MEMBERS = {"user_label": "Member", "user_id": "handle", "signed_weight": "score"}
# Each shape's names, and the pattern in which `it` has the score.
_SHAPES = {
    "a signed score": ({"signed": "RATED"}, "(a)-[it:RATED]->(b)"),
    "review nodes": ({"via": ("WROTE", "Review", "ABOUT")}, "(a)-[:WROTE]->(it:Review)-[:ABOUT]->(b)"),
}
_EDITS = 40


def _attach(site: Site, name: str, shape: str) -> None:
    """Written by plain Cypher."""
    rows, (names, pattern) = tg.read_rows(**datasets.files(name)), _SHAPES[shape]
    site.run("CREATE INDEX members IF NOT EXISTS FOR (member:Member) ON member.handle")
    site.run("UNWIND $ids AS id CREATE (:Member {handle: id})", ids=list(rows.users))
    site.run("CALL db.awaitIndexes()")
    for batch in pieces(rows.statements[["source", "target", "weight"]].to_numpy().tolist(), 50_000):
        site.run(
            "UNWIND $rows AS row MATCH (a:Member {handle: row[0]}) MATCH (b:Member {handle: row[1]}) "
            f"CREATE {pattern} SET it.score = row[2]",
            rows=batch,
        )
    site.graph.attach(**_MEMBERS, **names)


def _refresh_after_an_edit(site: Site, shape: str | None) -> float:
    """The median, edit included. Every shape gets the same edits."""
    said = tg.read_rows(**datasets.files("epinions-signed")).statements.query("weight > 0 and source != target")
    edit = "MATCH (:User {id: $a})-[it:TRUST]->(:User {id: $b}) SET it.weight = 3"
    if shape:
        edit = f"MATCH (a:Member {{handle: $a}}), (b:Member {{handle: $b}}), {_SHAPES[shape][1]} SET it.score = 3"
    drawn = said.iloc[np.random.default_rng(0).choice(len(said), _EDITS, replace=False)]
    return statistics.median(
        seconds(site.run, edit, a=source, b=target) + seconds(site.graph.refresh)
        for source, target in drawn[["source", "target"]].to_numpy()
    )


def measure(results: Results) -> None:
    """Each side gets a new server, warmed up on a small graph."""
    first, refresh = {}, {}
    for shape in (*_SHAPES, None):
        with new_site() as site:
            for name in ("bitcoin-otc", "epinions-signed"):
                site.empty()
                _attach(site, name, shape) if shape else site.graph.load(**datasets.files(name))
                first[shape] = site.graph.infer("sparse").seconds
            refresh[shape] = _refresh_after_an_edit(site, shape)
            if shape == "a signed score":
                purge = seconds(site.graph.detach, purge=True)
            if shape is None:
                commands = {name: site.command(name).seconds for name in ("factions", "balance")}
    results.section("Attached graphs, and factions")
    for shape in _SHAPES:
        results.share(f"first `infer`, attached with {shape}", first[shape], "loaded", first[None])
        results.share(f"an edit and a `refresh`, with {shape}", refresh[shape], "loaded", refresh[None])
    for name, spent in commands.items():
        results.share(f"`trustgraph {name}`, from its start", spent, "first `infer`", first[None])
    results.row("`detach --purge`", f"{purge:.3g} s")
