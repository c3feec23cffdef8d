// Lock some users, so that two writers can't both add the same pair, and read their relationships of one type.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
SET source.trustgraph_lock = true
REMOVE source.trustgraph_lock
WITH number, source
MATCH (source)-[<<link('link')>>]->(target)
WITH *, <<link.time('link')>> AS time
RETURN collect(number) AS sources, collect(id(target)) AS targets, collect(coalesce(<<link.value('link')>>, $absent)) AS values,
       collect(id(link)) AS links, collect(coalesce(
         <<include('engine/times/seconds') | indent(9)>>
       , NaN)) AS times, collect(
         <<include('engine/links/early') | indent(9)>>
       ) AS early
