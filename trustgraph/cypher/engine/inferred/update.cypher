// Set the values of TRUST_INF edges whose numbers this transaction has read. $rows maps a number to its row.
MATCH ()-[edge]->() WHERE id(edge) IN $links
WITH edge, $rows[toString(id(edge))] AS row
SET edge.weight = $weights[row], edge.hops = $hops[row], edge.opposition = $oppositions[row]
