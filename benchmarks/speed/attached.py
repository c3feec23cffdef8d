"""An attached graph beside a loaded one, and factions beside inference."""

import trustgraph as tg
from benchmarks import datasets
from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site, new_site
from trustgraph.compute.threads import pieces

_SIGNED = {"user_label": "Member", "user_id": "handle", "signed": "RATED", "signed_weight": "score"}


def _attach(site: Site, name: str) -> None:
    """One type with a signed score, written by plain Cypher."""
    rows = tg.read_rows(**datasets.files(name))
    site.run("CREATE INDEX members IF NOT EXISTS FOR (member:Member) ON member.handle")
    site.run("UNWIND $ids AS id CREATE (:Member {handle: id})", ids=list(rows.users))
    site.run("CALL db.awaitIndexes()")
    for batch in pieces(rows.statements[["source", "target", "weight"]].to_numpy().tolist(), 50_000):
        site.run(
            "UNWIND $rows AS row MATCH (a:Member {handle: row[0]}) MATCH (b:Member {handle: row[1]}) "
            "CREATE (a)-[:RATED {score: row[2]}]->(b)",
            rows=batch,
        )
    site.graph.attach(**_SIGNED)


def measure(results: Results) -> None:
    """Each side gets a new server, warmed up on a small graph."""
    taken = {}
    for side in ("attached", "loaded"):
        with new_site() as site:
            for name in ("bitcoin-otc", "epinions-signed"):
                site.empty()
                _attach(site, name) if side == "attached" else site.graph.load(**datasets.files(name))
                taken[side] = site.graph.infer("sparse").seconds
            commands = {name: site.command(name).seconds for name in ("factions", "balance")}
            if side == "attached":
                purge = seconds(site.graph.detach, purge=True)
    results.section("An attached graph, and factions")
    results.share("first `infer`, attached with a signed score", taken["attached"], "loaded", taken["loaded"])
    for name, spent in commands.items():
        results.share(f"`trustgraph {name}`, from its start", spent, "first `infer`", taken["loaded"])
    results.row("`detach --purge`", f"{purge:.3g} s")
