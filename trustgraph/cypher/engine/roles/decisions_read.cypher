// The times of the latest bans, vetting and withdrawals of some users or items, as JSON.
UNWIND $nodes AS number
MATCH (node) WHERE id(node) = number
RETURN number AS node, coalesce(node.trustgraph_decisions, '[]') AS decisions
