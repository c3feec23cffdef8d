// Every method ends with this part. It needs, for each source:
//   kept        [target, weight, hops] for each edge, and `targets` with the first of each
//   objections  [user, amount], where a user's amounts add up to the opposition
//   seen        ['trust' or 'distrust', node number, digest], or ['in_degree' or 'critics', node number, count]
// Set each kept target beside its objections and its stored edge, and write only what differs.
CALL (source, kept, targets, objections) {
  CALL (source, kept, targets, objections) {
    UNWIND kept AS candidate
    RETURN candidate[0] AS target, candidate[1] AS weight, candidate[2] AS hops, 0.0 AS against, null AS edge
    UNION ALL
    UNWIND objections AS objection
    WITH objection WHERE objection[0] IN targets
    RETURN objection[0] AS target, null AS weight, null AS hops, objection[1] AS against, null AS edge
    UNION ALL
    MATCH (source)-[edge:TRUST_INF]->(target)
    RETURN target, null AS weight, null AS hops, 0.0 AS against, edge
  }
  WITH target, max(weight) AS weight, max(hops) AS hops, sum(against) AS opposition, collect(edge) AS edges
  WITH *, CASE WHEN weight IS NULL THEN edges ELSE edges[1..] END AS surplus,
       weight IS NOT NULL AND edges = [] AS missing,
       [edge IN edges[..1] WHERE weight IS NOT NULL AND NOT coalesce(
          edge.hops = hops
          AND abs(weight - edge.weight) <= $tolerance * edge.weight
          AND abs(opposition - edge.opposition) <= $tolerance * edge.opposition, false)] AS outdated
  FOREACH (edge IN surplus | DELETE edge)
  FOREACH (edge IN outdated | SET edge.weight = weight, edge.hops = hops, edge.opposition = opposition)
  FOREACH (once IN CASE WHEN missing THEN [1] ELSE [] END |
    CREATE (source)-[:TRUST_INF {weight: weight, hops: hops, opposition: opposition}]->(target))
  RETURN sum(toInteger(missing)) AS added, sum(size(outdated)) AS changed, sum(size(surplus)) AS removed
}
WITH collect(id(source)) AS sources, collect(size(kept)) AS counts, collect(seen) AS all_seen,
     sum(added) AS added, sum(changed) AS changed, sum(removed) AS removed
RETURN sources, counts, added, changed, removed,
       COLLECT { UNWIND all_seen AS seen UNWIND seen AS reading RETURN DISTINCT reading } AS seen
