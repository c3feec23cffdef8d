// The properties of some nodes that may be reviews of nodes with the label `target`.
MATCH (node:<<source>>)-[:<<type>>]->(:<<target>>)
RETURN properties(node) AS properties LIMIT $most
