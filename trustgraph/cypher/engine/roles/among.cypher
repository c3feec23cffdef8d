// Which of some nodes have each role.
UNWIND $nodes AS number
MATCH (node) WHERE id(node) = number
RETURN collect(CASE WHEN <<banned('node')>> THEN number END) AS banned,
       collect(CASE WHEN node:TrustgraphVetted THEN number END) AS vetted,
       collect(CASE WHEN node:TrustgraphAnchor THEN number END) AS anchors,
       collect(CASE WHEN node:TrustgraphIntroducer THEN number END) AS introducers,
       collect(CASE WHEN node:TrustgraphWithdrawn THEN number END) AS withdrawn
