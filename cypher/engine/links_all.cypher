// Every relationship of one type, as columns. `times` is empty unless $dated.
MATCH (source)-[link:LINK]->(target)
WITH *, CASE WHEN $dated THEN link.time END AS time
RETURN collect(id(source)) AS sources, collect(id(target)) AS targets, collect(coalesce(link.value, $absent)) AS values,
       collect(CASE WHEN $dated THEN coalesce(
         <<engine/seconds>>
       , NaN) END) AS times
