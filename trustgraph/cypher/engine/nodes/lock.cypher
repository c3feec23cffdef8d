// Lock some nodes, in the given order, until this transaction ends.
UNWIND $nodes AS number
MATCH (node) WHERE id(node) = number
SET node.trustgraph_lock = true
REMOVE node.trustgraph_lock
