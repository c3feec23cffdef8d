"""What tests do to a database by hand, apart from the code under test."""

import pandas as pd

from tests.oracle import assert_same_edges, oracle


def frame(statements):
    return pd.DataFrame(
        statements, columns=["source", "target", "weight", "time"][: max(map(len, statements), default=3)]
    )


class Database:
    def __init__(self, driver):
        self.driver = driver

    def run(self, query, **parameters):
        return [tuple(record) for record in self.driver.execute_query(query, parameters).records]

    def empty(self):
        with self.driver.session() as session:
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS").consume()
            session.run("MATCH (entry:TrustgraphChange) DELETE entry").consume()  # The trigger logs the first batches.

    def drop_schema(self):
        for kind in ("CONSTRAINT", "INDEX"):
            for (name,) in self.run(f"SHOW {kind} YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
                self.run(f"DROP {kind} `{name}`")

    def write(self, statements):
        """Add statements as they are, so parallel edges, self-loops and pairs of both signs too."""
        self.run(
            """UNWIND $rows AS row MERGE (a:User {id: row[0]}) MERGE (b:User {id: row[1]})
            WITH *, CASE WHEN row[3] IS NOT NULL THEN datetime({epochSeconds: toInteger(row[3])}) END AS at
            FOREACH (_ IN CASE WHEN row[2] > 0 THEN [1] ELSE [] END |
              CREATE (a)-[:TRUST {weight: row[2], time: at}]->(b))
            FOREACH (_ IN CASE WHEN row[2] < 0 THEN [1] ELSE [] END |
              CREATE (a)-[:DISTRUST {weight: -row[2], time: at}]->(b))""",
            rows=[list(statement) for statement in statements],
        )

    def statements(self):
        return sorted(
            self.run(
                "MATCH (a:User)-[r:TRUST|DISTRUST]->(b:User) "
                "RETURN a.id, b.id, coalesce(r.weight, 1) * CASE type(r) WHEN 'TRUST' THEN 1 ELSE -1 END"
            )
        )

    def dated_statements(self):
        return self.run(
            "MATCH (a:User)-[r:TRUST|DISTRUST]->(b:User) RETURN a.id, b.id, "
            "coalesce(r.weight, 1) * CASE type(r) WHEN 'TRUST' THEN 1 ELSE -1 END, "
            "r.time.epochSeconds + r.time.microsecond / 1e6 ORDER BY a.id, b.id"
        )

    def inferred(self, id="id"):
        """The stored edges, in the oracle's form."""
        [(rows,)] = self.run(
            "MATCH (a)-[r:TRUST_INF]->(b) "
            "RETURN collect([toString(a[$id]), toString(b[$id]), r.weight, r.hops, r.opposition])",
            id=id,
        )
        edges = {(source, target): tuple(values) for source, target, *values in rows}
        assert len(edges) == len(rows), "parallel TRUST_INF edges"
        return edges

    def assert_right(self, settings):
        """The stored edges are the oracle's for the stored statements, within the tolerance."""
        banned = [id for (id,) in self.run("MATCH (user:TrustgraphBanned) RETURN user.id")]
        struck, rows = set(self.run("MATCH (a)-[:TRUSTGRAPH_STRUCK]->(b) RETURN a.id, b.id")), self.dated_statements()

        def as_seen_by(viewer):
            """What is struck stands for its author alone."""
            counted = [row for row in rows if row[2] > 0 or row[:2] not in struck or row[0] == viewer]
            return oracle(counted, settings, banned)

        authors = {author for author, _ in struck}
        expected = {pair: edge for pair, edge in as_seen_by(None).items() if pair[0] not in authors}
        for author in authors:
            expected |= {pair: edge for pair, edge in as_seen_by(author).items() if pair[0] == author}
        assert_same_edges(self.inferred(), expected, settings.tolerance + 1e-9)

    def backup(self):
        """Gives what puts all back as it is now, unseen by the trigger, as Neo4j's own tools would."""
        nodes = self.run("MATCH (n) RETURN elementId(n), labels(n), properties(n)")
        edges = self.run("MATCH (a)-[r]->(b) RETURN elementId(a), type(r), elementId(b), properties(r)")
        names = {id: f"n{number}" for number, (id, *_) in enumerate(nodes)}
        parts = [f"({names[id]}:{':'.join(labels)} ${names[id]})" for id, labels, _ in nodes]
        parts += [f"({names[a]})-[:{kind} $r{number}]->({names[b]})" for number, (a, kind, b, _) in enumerate(edges)]
        values = {names[id]: own for id, _, own in nodes} | {f"r{number}": edge[3] for number, edge in enumerate(edges)}

        def restore():
            with self.driver.session() as session, session.begin_transaction({"trustgraph": True}) as transaction:
                transaction.run("MATCH (n) DETACH DELETE n")
                transaction.run("CREATE " + ", ".join(parts), values)

        return restore

    def everything(self):
        """All nodes and relationships with their properties, for a test that nothing changed."""
        nodes = self.run("MATCH (n) RETURN elementId(n), labels(n), properties(n) ORDER BY elementId(n)")
        edges = self.run(
            "MATCH (a)-[r]->(b) RETURN elementId(r), elementId(a), type(r), elementId(b), properties(r) "
            "ORDER BY elementId(r)"
        )
        return nodes, [(*edge, repr(sorted(properties.items()))) for *edge, properties in edges]  # NaN != NaN
