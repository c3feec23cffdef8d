// Note the times of the latest bans, vetting and withdrawals. Each row is a node number and JSON.
UNWIND $nodes AS row
MATCH (node) WHERE id(node) = row[0]
SET node.trustgraph_decisions = row[1]
