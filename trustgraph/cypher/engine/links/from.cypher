// The relationships of one type that leave some nodes, as columns. `times` is empty unless $dated.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH number, source
MATCH (source)<<link.out('link')>>(target)
WITH *, CASE WHEN $dated THEN <<link.time('link')>> END AS time
RETURN collect(number) AS sources, collect(id(target)) AS targets, collect(coalesce(<<link.value('link')>>, $absent)) AS values,
       collect(CASE WHEN $dated THEN coalesce(
         <<include('engine/times/seconds') | indent(9)>>
       , NaN) END) AS times
       <<include('engine/links/evidence') | indent(7)>>
