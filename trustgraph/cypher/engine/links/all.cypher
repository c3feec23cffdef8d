// Every relationship of one type, as columns. `times` is empty unless $dated.
MATCH (source<<':' ~ User if link.review>>)<<link.out('link')>>(target)
WITH *, CASE WHEN $dated THEN <<link.time('link')>> END AS time
RETURN collect(id(source)) AS sources, collect(id(target)) AS targets, collect(coalesce(<<link.value('link')>>, $absent)) AS values,
       collect(CASE WHEN $dated THEN coalesce(
         <<include('engine/times/seconds') | indent(9)>>
       , NaN) END) AS times
       <<include('engine/links/evidence') | indent(7)>>
