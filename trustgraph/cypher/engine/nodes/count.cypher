// How many users, or items, there are.
MATCH (node:<<Node>>)
RETURN count(node) AS nodes
