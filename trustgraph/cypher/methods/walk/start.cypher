// Infer trust by walks from some users, and bring their TRUST_INF edges up to date. docs/inference.md has the formulas.
//
// The whole query is this file, step five times and sum, then ../keep_the_best and ../write.
// `trustgraph inference-query USER --method walk` prints it, ready to paste into the Browser.
//
// A pattern such as [:TRUST*1..6] would list trails: another sum, and an exponential one. This adds up the mass at
// each user after every hop, so a hop costs one visit to each edge that leaves the frontier.
<<include('methods/source')>>
WITH *, CASE WHEN $capped THEN own_largest ELSE Infinity END AS cap,
     CASE WHEN $through_distrusted THEN [] ELSE foes END AS shunned

// steps[t] is what step t found: `gains` lists [user, weight that arrived], `objections` likewise the distrust, and
// `frontier` the [user, mass] that the next step expands.
WITH source, friends, foes, cap, shunned, [{
  frontier: [friendship IN friendships WHERE NOT friendship[0] IN shunned | [friendship[0], friendship[1] / total]],
  seen: own_readings
}] AS steps
