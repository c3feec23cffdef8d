// Some users' TRUST_INF, as columns. A missing value becomes false, which differs from every number.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH number, source
MATCH (source)-[edge:TRUST_INF]->(target)
RETURN collect(id(edge)) AS links, collect(number) AS sources, collect(id(target)) AS targets,
       collect(coalesce(edge.weight, false)) AS weights, collect(coalesce(edge.hops, false)) AS hops,
       collect(coalesce(edge.opposition, false)) AS oppositions
