// The strikes at some users, in both directions, as versions.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
MATCH (user)-[strike:TRUSTGRAPH_STRUCK]-()
WITH DISTINCT strike
RETURN collect([id(strike), id(startNode(strike)), id(endNode(strike)), {
  time: strike['time'], arrived: strike['time'], entry: strike['entry']
}]) AS versions
