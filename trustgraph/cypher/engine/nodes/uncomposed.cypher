// The ids of users, or of items, whose accents aren't composed. trustgraph makes none, but a graph may hold them.
MATCH (node:<<Node>>) WHERE node.<<node_id>> IS NOT NFC NORMALIZED
RETURN collect(node.<<node_id>>) AS ids
