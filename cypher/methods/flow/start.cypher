// Infer trust by flow from some users, and bring their TRUST_INF edges up to date. docs/inference.md has the formulas.
//
// The whole query is this file, step five times and admit, then ../keep_the_best and ../write.
// `trustgraph inference-query USER` prints it, ready to paste into the Browser.
<<methods/source>>

// `frontier` lists the [user, mass, strongest walk] that step t expands. `reached` has a map for each stranger so far.
WITH source, total, friends + foes + source AS known,
     [friendship IN friendships WHERE NOT friendship[0] IN foes | [friendship[0], friendship[1] / total]] AS shares,
     own_readings
WITH source, total, known, shares, {
  t: 1, frontier: [share IN shares | share + share[1]], reached: [], seen: own_readings
} AS flow
