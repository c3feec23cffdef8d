// Infer trust by walks from some users, and bring their TRUST_INF edges up to date. docs/method.md has the formulas.
//
// To run it by hand in the Browser, first set the parameters:
//   :params {sources: ['ann'], stop_probability: 0.85, max_hops: 6, top_k: 20, min_weight: 0.0, precision: 1e-4, through_distrusted: false, capped: true, tolerance: 1e-3}
//
// A pattern such as [:TRUST*1..6] would list trails: another sum, and an exponential one. This adds up the mass at
// each user after every hop, so a hop costs one visit to each edge that leaves the frontier.
UNWIND $sources AS source_id
MATCH (source:User {id: source_id})

// The source's own statements, with parallel edges added up and self-loops left out.
CALL (source) {
  MATCH (source)-[trust:TRUST]->(friend:User) WHERE friend <> source
  WITH friend, sum(coalesce(trust.weight, 1.0)) AS weight
  RETURN collect([friend, weight]) AS friendships, collect(friend) AS friends, sum(weight) AS total,
         max(weight) AS largest, sum(weight * sin(id(friend) + 0.5)) AS trust_digest
}
CALL (source) {
  MATCH (source)-[distrust:DISTRUST]->(foe:User) WHERE foe <> source
  RETURN collect(foe) AS foes, sum(coalesce(distrust.weight, 1.0) * sin(id(foe) + 0.5)) AS distrust_digest
}
WITH *, CASE WHEN $capped THEN largest ELSE Infinity END AS cap,
     CASE WHEN $through_distrusted THEN [] ELSE foes END AS shunned

// steps[t] is what step t found: `gains` lists [user, weight that arrived], and `frontier` lists the [user, mass] that
// the next step expands. `seen` sums up each list of statements that was read, so that trustgraph can tell whether one
// changed meanwhile.
WITH source, friends, foes, cap, shunned, [{
  frontier: [friendship IN friendships WHERE NOT friendship[0] IN shunned | [friendship[0], 1.0 * friendship[1] / total]],
  seen: [['trust', id(source), trust_digest], ['distrust', id(source), distrust_digest]]
}] AS steps

// Step 1. Each user of the frontier shares out their mass by the weights of their edges, and vouches for those whom
// they trust by their mass times the capped weight. Only mass that passes the precision, and isn't at a foe, goes on.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  CALL (user) {
    MATCH (user)-[trust:TRUST]->(next:User) WHERE next <> user
    WITH next, sum(coalesce(trust.weight, 1.0)) AS weight
    RETURN collect([next, weight]) AS edges, sum(weight) AS total, sum(weight * sin(id(next) + 0.5)) AS digest
  }
  WITH collect([mass, total, edges]) AS rows, collect(['trust', id(user), digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  RETURN {frontier: frontier, gains: gains, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps

// Step 2. Cypher has no loop that can add up, so steps 2 to 5 repeat step 1 to the letter.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  CALL (user) {
    MATCH (user)-[trust:TRUST]->(next:User) WHERE next <> user
    WITH next, sum(coalesce(trust.weight, 1.0)) AS weight
    RETURN collect([next, weight]) AS edges, sum(weight) AS total, sum(weight * sin(id(next) + 0.5)) AS digest
  }
  WITH collect([mass, total, edges]) AS rows, collect(['trust', id(user), digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  RETURN {frontier: frontier, gains: gains, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps

// Step 3.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  CALL (user) {
    MATCH (user)-[trust:TRUST]->(next:User) WHERE next <> user
    WITH next, sum(coalesce(trust.weight, 1.0)) AS weight
    RETURN collect([next, weight]) AS edges, sum(weight) AS total, sum(weight * sin(id(next) + 0.5)) AS digest
  }
  WITH collect([mass, total, edges]) AS rows, collect(['trust', id(user), digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  RETURN {frontier: frontier, gains: gains, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps

// Step 4.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  CALL (user) {
    MATCH (user)-[trust:TRUST]->(next:User) WHERE next <> user
    WITH next, sum(coalesce(trust.weight, 1.0)) AS weight
    RETURN collect([next, weight]) AS edges, sum(weight) AS total, sum(weight * sin(id(next) + 0.5)) AS digest
  }
  WITH collect([mass, total, edges]) AS rows, collect(['trust', id(user), digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  RETURN {frontier: frontier, gains: gains, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps

// Step 5.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  CALL (user) {
    MATCH (user)-[trust:TRUST]->(next:User) WHERE next <> user
    WITH next, sum(coalesce(trust.weight, 1.0)) AS weight
    RETURN collect([next, weight]) AS edges, sum(weight) AS total, sum(weight * sin(id(next) + 0.5)) AS digest
  }
  WITH collect([mass, total, edges]) AS rows, collect(['trust', id(user), digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  RETURN {frontier: frontier, gains: gains, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps

// A target's weight is the sum over the steps, and its hops come from the first step that reached it.
CALL (source, steps, friends, foes) {
  UNWIND range(1, $max_hops - 1) AS t
  WITH t, $stop_probability * (1 - $stop_probability) ^ (t - 1) AS stopping
  UNWIND steps[t].gains AS gain
  WITH gain[0] AS target, sum(stopping * gain[1]) AS weight, min(t) + 1 AS hops
  WHERE target <> source AND NOT target IN friends AND NOT target IN foes
  RETURN collect([target, weight, hops]) AS candidates
}

// Opposition is the same sum over DISTRUST edges. Distrust is never chained.
CALL (steps, cap) {
  UNWIND range(1, $max_hops - 1) AS t
  UNWIND steps[t - 1].frontier AS entry
  WITH entry[0] AS user, sum($stop_probability * (1 - $stop_probability) ^ (t - 1) * entry[1]) AS visits
  CALL (user, visits, cap) {
    MATCH (user)-[distrust:DISTRUST]->(foe:User) WHERE foe <> user
    WITH foe, sum(coalesce(distrust.weight, 1.0)) AS weight
    RETURN collect([foe, visits * CASE WHEN weight < cap THEN weight ELSE cap END]) AS row,
           sum(weight * sin(id(foe) + 0.5)) AS digest
  }
  WITH collect(row) AS rows, collect(['distrust', id(user), digest]) AS distrust_seen
  RETURN COLLECT { UNWIND rows AS row UNWIND row AS objection RETURN objection } AS objections, distrust_seen
}

WITH source, candidates, objections, reduce(seen = distrust_seen, step IN steps | seen + step.seen) AS seen

// KEEP THE BEST. Every method ends with this part. It needs, for each source:
//   candidates  [target, weight, hops] for each user who may get an edge
//   objections  [user, amount], where a user's amounts add up to the opposition
//   seen        ['trust' or 'distrust', node number, digest], or ['in_degree' or 'critics', node number, count]

// Rank by weight to 9 significant digits, then by id, so that the order of adding up can't change the cut.
CALL (candidates) {
  UNWIND candidates AS candidate
  WITH candidate, candidate[0] AS target, candidate[1] * (1 + 3e-12) AS nudged
  WHERE candidate[1] > $min_weight * (1 + 1e-9)
  WITH candidate, target, nudged, floor(log10(nudged)) AS exponent
  ORDER BY exponent * 9e8 + floor(nudged / 10.0 ^ exponent * 1e8 + 0.5) DESC, toString(target.id)
  LIMIT CASE $top_k WHEN 0 THEN 2000000000 ELSE $top_k END
  RETURN collect(candidate) AS kept, collect(target) AS targets
}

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
