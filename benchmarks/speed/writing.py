"""Loading, inferring and reading, beside the plain way to do each, and beside Neo4j GDS.

A plain write is one session that sends batches of 50,000 rows to UNWIND, matches both ends by id, and CREATEs. It
writes a twin of the graph under other names, in the same database.
"""

from typing import Any

import numpy as np

from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site
from trustgraph.compute.threads import spans
from trustgraph.files import read_rows
from trustgraph.inference import SignedGraph, infer_edges
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings

PLAIN_BATCH, GDS_SAMPLE, CYPHER_SAMPLE = 50_000, 50, 200
_ENDS = "UNWIND $rows AS row MATCH (a:Twin {id: row[0]}) MATCH (b:Twin {id: row[1]}) CREATE (a)-"


def _plain(site: Site, query: str, rows: list[Any]) -> float:
    with site.driver.session(database="neo4j") as session:
        batches = (rows[start:stop] for start, stop in spans(len(rows), PLAIN_BATCH))
        return seconds(lambda: [session.run(query, rows=batch).consume() for batch in batches])


def _rows(*columns: np.ndarray) -> list[Any]:
    return list(zip(*(column.tolist() for column in columns), strict=True))


def measure(site: Site, inputs: dict[str, Any], results: Results) -> float:
    """Returns the seconds of the first `infer`, and leaves the graph loaded and inferred."""
    data = Matrices.from_rows(read_rows(**inputs))
    ids, graph = data.users.ids, SignedGraph(data.trust, data.distrust)
    site.run("CREATE CONSTRAINT twin IF NOT EXISTS FOR (n:Twin) REQUIRE n.id IS UNIQUE")
    plain_load = _plain(site, "UNWIND $rows AS id CREATE (:Twin {id: id})", ids.tolist())
    for name, matrix in (("TWIN_TRUST", data.trust.tocoo()), ("TWIN_DISTRUST", data.distrust.tocoo())):
        plain_load += _plain(
            site, f"{_ENDS}[:{name} {{weight: row[2]}}]->(b)", _rows(ids[matrix.row], ids[matrix.col], matrix.data)
        )
    results.section("Loading, inferring and reading")
    results.share(
        "`load`, parsing included", seconds(site.graph.load, **inputs), "plain write of users and rows", plain_load
    )

    edges = infer_edges(graph, InferenceSettings())
    query = f"{_ENDS}[:TWIN_INF {{weight: row[2], hops: row[3], opposition: row[4]}}]->(b)"
    plain = _plain(site, query, _rows(ids[edges.source], ids[edges.target], edges.weight, edges.hops, edges.opposition))
    command = site.command("infer", "--engine", "sparse")
    first, peak = command.result["seconds"], max(own for _, own, _ in command.memory)
    assert command.result["added"] == len(edges)
    results.share(f"first `infer`, {len(edges):,} edges", first, "plain write", plain)
    results.row("its Python process, at most", f"{peak / 1e9:.2f} GB")
    results.share("second `infer`, nothing changed", seconds(site.graph.infer, "sparse"), "plain write", plain)

    by_record = "MATCH (a:User)-[r:TRUST|DISTRUST|TRUST_INF]->(b:User) RETURN a.id, b.id, type(r), r.weight"
    with site.driver.session(database="neo4j") as session:
        records = seconds(lambda: sum(1 for _ in session.run(by_record)))
    results.faster("`matrices()`", seconds(site.graph.matrices), "a record for each edge", records)
    return first


def beside_gds(site: Site, first_infer: float, results: Results) -> None:
    """The peer ranks by personalized PageRank: a like job, not the same sum."""
    data, settings = site.graph.matrices(), InferenceSettings()
    sources = np.random.default_rng(0).permutation(data.users.ids[np.diff(data.trust.indptr) > 0]).tolist()
    site.run("CALL gds.graph.project('peer', 'User', 'TRUST')")
    query = """MATCH (source:User {id: $id})
        CALL gds.pageRank.stream('peer', {sourceNodes: [source], dampingFactor: $damping, concurrency: 2})
        YIELD nodeId, score WITH nodeId, score WHERE score > 0 ORDER BY score DESC LIMIT 20
        RETURN gds.util.asNode(nodeId).id, score"""
    damping = 1 - settings.stop_probability
    taken = [seconds(site.run, query, id=id, damping=damping) for id in sources[: 2 * GDS_SAMPLE]]
    peer, theirs = f"GDS with the same damping, {damping:.2f}", float(np.mean(taken[GDS_SAMPLE:]))
    site.run("CALL gds.graph.drop('peer')")
    results.section(f"Per source, beside Neo4j GDS's personalized PageRank on {GDS_SAMPLE} sampled sources")
    results.faster("whole first `infer`", first_infer / len(sources), peer, theirs)

    def in_cypher(some: list[str]) -> float:
        """A refresh after these sources lost their edges, less the scan, which a refresh with nothing to do takes."""
        site.run("UNWIND $ids AS id MATCH (:User {id: id})-[r:TRUST_INF]->() DELETE r", ids=some)
        report = site.graph.refresh(engine="cypher")
        return (report.seconds - site.graph.refresh().seconds) / report.sources_redone

    in_cypher(sources[-50:])
    ours = in_cypher(sources[:CYPHER_SAMPLE])
    results.faster(f"Cypher engine, on those of {CYPHER_SAMPLE:,} sources that have edges", ours, peer, theirs)
