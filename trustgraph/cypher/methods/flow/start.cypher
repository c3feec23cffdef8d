// Infer trust by flow from some users, and bring their TRUST_INF edges up to date. docs/inference.md has the formulas.
//
// The whole query is this file, step five times, sum, support and admit, then ../keep_the_best and ../write.
// `trustgraph inference-query USER` prints it, ready to paste into the Browser.
<<include('methods/source')>>

// steps[t] is what step t found. `frontier` lists the [user, mass, strongest walk] that the next step expands.
WITH source, total, friends + foes + source AS known, own_readings,
     [friendship IN friendships WHERE NOT friendship[0] IN foes | [friendship[0], friendship[1] / total]] AS shares
WITH source, total, known,
     [{frontier: [share IN shares | share + share[1]], vouchers: [], objectors: [], seen: own_readings}] AS steps
