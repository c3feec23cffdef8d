// Strike the objections of some pairs of node numbers, for one entry of the log.
UNWIND $pairs AS pair
MATCH (author) WHERE id(author) = pair[0]
MATCH (account) WHERE id(account) = pair[1]
CREATE (author)-[:TRUSTGRAPH_STRUCK {entry: $entry, time: $at}]->(account)
