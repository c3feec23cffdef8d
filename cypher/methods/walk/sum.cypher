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
