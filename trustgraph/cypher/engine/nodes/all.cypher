// The node number of every user, or of every item.
MATCH (node:<<Node>>)
RETURN collect(id(node)) AS nodes
