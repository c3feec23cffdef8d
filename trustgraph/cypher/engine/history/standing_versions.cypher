// Some relationships of one type as versions, which say when they arrived and by whom.
MATCH ()-[link]->(target) WHERE id(link) IN $links
UNWIND <<link.authors('link')>> AS source
WITH source, target, link, <<link.time('link')>> AS time
RETURN collect([id(link), id(source), id(target), {
  weight: coalesce(<<link.value('link')>>, 1.0), arrived: link.trustgraph_arrived, by: link.trustgraph_by,
  ref: nullIf(<<link.ref('link')>>, ''), reason: nullIf(<<link.reason('link')>>, ''), verified: <<link.verified('link')>>, time:
  <<include('engine/times/seconds') | indent(2)>>
}]) AS versions
