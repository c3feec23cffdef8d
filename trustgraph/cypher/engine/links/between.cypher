// Some users' relationships of one type to some targets. With the `lock`, two writers can't both add the same pair.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
<% if lock %>
SET source.trustgraph_lock = true
REMOVE source.trustgraph_lock
<% endif %>
WITH number, source SKIP 0
MATCH (source)<<link.out('link')>>(target)
WITH *, <<link.time('link')>> AS time WHERE id(target) IN $targets
RETURN collect(number) AS sources, collect(id(target)) AS targets, collect(coalesce(<<link.value('link')>>, $absent)) AS values,
       collect(id(link)) AS links, collect(coalesce(
         <<include('engine/times/seconds') | indent(9)>>
       , NaN)) AS times, collect(
         <<include('engine/links/early') | indent(9)>>
       ) AS early
       <<include('engine/links/evidence') | indent(7)>>
