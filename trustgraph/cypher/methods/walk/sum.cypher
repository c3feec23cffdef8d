// A target's weight is the sum over the steps, and its hops come from the first step that reached it.
CALL (source, steps, friends, foes) {
  UNWIND range(1, $max_hops - 1) AS t
  WITH t, $stop_probability * (1 - $stop_probability) ^ (t - 1) AS stopping
  UNWIND steps[t].gains AS gain
  WITH gain[0] AS target, sum(stopping * gain[1]) AS weight, min(t) + 1 AS hops
  WHERE target <> source AND NOT target IN friends AND NOT target IN foes
  RETURN collect([target, weight, hops]) AS candidates
}

// Opposition is the same sum over DISTRUST edges.
WITH source, candidates, reduce(seen = [], step IN steps | seen + step.seen) AS seen, COLLECT {
  UNWIND range(1, $max_hops - 1) AS t
  UNWIND steps[t].objections AS objection
  RETURN [objection[0], $stop_probability * (1 - $stop_probability) ^ (t - 1) * objection[1]]
} AS objections
