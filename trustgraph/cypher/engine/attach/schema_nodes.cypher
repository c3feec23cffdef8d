// The properties of some nodes with one label.
MATCH (node:<<label>>)
RETURN properties(node) AS properties LIMIT $most
