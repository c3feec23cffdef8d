// Every relationship of one type, as three columns.
MATCH (source)-[link:LINK]->(target)
RETURN collect(id(source)) AS sources, collect(id(target)) AS targets, collect(coalesce(link.value, $absent)) AS values
