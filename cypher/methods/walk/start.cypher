// Infer trust by walks from some users, and bring their TRUST_INF edges up to date. docs/inference.md has the formulas.
//
// The whole query is this file, step five times and sum, then ../keep_the_best and ../write.
// `trustgraph inference-query USER --method walk` prints it, ready to paste into the Browser.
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
