// Each target's opposition takes a search, so cut to the best k now, in the order that keep_the_best uses.
CALL (search, source, foes, budget, unit, most) {
  UNWIND [entry IN search.reached WHERE entry[1] > 0 AND entry[0] <> source AND NOT entry[0] IN foes] AS entry
  WITH entry[0] AS target, 1.0 * (budget - entry[1] / 8) / budget * unit AS weight, entry[1] % 8 + 1 AS hops
  WHERE weight > $min_weight * (1 + 1e-9)
  WITH *, floor(log10(weight * (1 + 3e-12))) AS exponent
  ORDER BY exponent * 9e8 + floor(weight * (1 + 3e-12) / 10.0 ^ exponent * 1e8 + 0.5) DESC, toString(target.<<user_id>>)
  WITH collect([target, weight, hops]) AS ranked
  RETURN ranked[..most] AS candidates
}

// The search back from each target's critics to the source's friends. A path visits nobody twice, so it never passes
// the target. `frontier` holds [user, least cost of going on from there], and `best` starts at the cost that scores 0.
CALL (candidates, friends, shunned, full_toll, rebate, budget, unit) {
  UNWIND candidates AS candidate
  WITH candidate[0] AS target
  CALL (target) {
    MATCH (target)<<distrust.into()>>(critic:<<User>>) WHERE critic <> target AND NOT <<banned('critic')>>
      AND NOT <<is_struck('critic', 'target')>>
    RETURN collect(DISTINCT critic) AS critics
  }
  WITH target, {
    frontier: [critic IN critics | [critic, 0]], best: budget * 8, seen: [['critics', id(target), size(critics)]]
  } AS back
