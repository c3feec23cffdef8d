// A graph of schema version 2 with notes of early times: a trust that arrived nine hours before its time, and a
// distrust that replaced such a trust.
CREATE (ann:User {id: "ann"})
CREATE (bo:User {id: "bo"})
CREATE (cy:User {id: "cy"})
CREATE (state:TrustgraphState {constrained: true, key: "state", schema_version: 2})
CREATE (ann)-[:TRUST {time: datetime('2020-01-01T09:00:00Z'), trustgraph_counts_from: 1577836500.0, trustgraph_early_times: [1577869200.0], weight: 1.0}]->(cy)
CREATE (ann)-[:DISTRUST {time: datetime('2020-01-01T00:01:00Z'), trustgraph_early_times: [1577869200.0], weight: 1.0}]->(bo)
