// Set the values of TRUST_INF edges whose numbers this transaction has read.
UNWIND range(0, size($links) - 1) AS row
MATCH ()-[edge]->() WHERE id(edge) = $links[row]
SET edge.weight = $weights[row], edge.hops = $hops[row], edge.opposition = $oppositions[row]
