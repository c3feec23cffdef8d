// How large is the graph?
//
// Edges are counted as inference reads them: once for each pair, and with no self-loops.
//
// Columns:
//   users             the number of users
//   trusting_nobody   users for whom nothing can be inferred
//   trust             pairs that hold trust
//   distrust          pairs that hold distrust
//   inferred          TRUST_INF edges whose pair holds no statement
//   items             the number of items
//   ratings           pairs of a user and an item that they rated
//   events            pairs of a user and an item that they clicked or bought
//   recommended       RECOMMENDED edges
MATCH (person:User)
WITH person,
  COLLECT { MATCH (person)-[:TRUST]->(other:User) WHERE other <> person RETURN DISTINCT other } AS friends,
  COLLECT { MATCH (person)-[:DISTRUST]->(other:User) WHERE other <> person RETURN DISTINCT other } AS foes
WITH size(friends) AS trusts, size(foes) AS distrusts,
  COUNT { (person)-[:TRUST_INF]->(other:User) WHERE NOT other IN friends AND NOT other IN foes } AS infers,
  COUNT { MATCH (person)-[:RATED]->(item:Item) RETURN DISTINCT item } AS rates,
  COUNT { MATCH (person)-[:INTERACTED]->(item:Item) RETURN DISTINCT item } AS uses
WITH count(*) AS users, count(CASE trusts WHEN 0 THEN 1 END) AS trusting_nobody, sum(trusts) AS trust,
  sum(distrusts) AS distrust, sum(infers) AS inferred, sum(rates) AS ratings, sum(uses) AS events
RETURN users, trusting_nobody, trust, distrust, inferred, COUNT { (:Item) } AS items, ratings, events,
  COUNT { (:User)-[:RECOMMENDED]->(:Item) } AS recommended
