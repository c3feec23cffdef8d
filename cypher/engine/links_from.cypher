// The relationships of one type that leave some nodes, as three columns.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH number, source
MATCH (source)-[link:LINK]->(target)
RETURN collect(number) AS sources, collect(id(target)) AS targets, collect(coalesce(link.value, $absent)) AS values
