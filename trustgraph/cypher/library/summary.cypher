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
CALL () {
  MATCH (person:<<User>>)
  WITH person,
    COLLECT {
      MATCH (person)<<trust.out('trust', readable=true)>>(other:<<User>>)
      WHERE other <> person RETURN DISTINCT other
    } AS friends,
    COLLECT { MATCH (person)<<distrust.out()>>(other:<<User>>) WHERE other <> person RETURN DISTINCT other } AS foes
  RETURN count(*) AS users, count(CASE size(friends) WHEN 0 THEN 1 END) AS trusting_nobody,
    sum(size(friends)) AS trust, sum(size(foes)) AS distrust,
    sum(COUNT { (person)-[:TRUST_INF]->(other:<<User>>) WHERE NOT other IN friends AND NOT other IN foes }) AS inferred
}
CALL () {
  MATCH (item:<<Item>>)
  RETURN count(*) AS items,
    sum(COUNT { MATCH (item)<<ratings.into()>>(person:<<User>>) RETURN DISTINCT person }) AS ratings,
    sum(COUNT { MATCH (item)<<events.into()>>(person:<<User>>) RETURN DISTINCT person }) AS events,
    sum(COUNT { (item)<-[:RECOMMENDED]-(:<<User>>) }) AS recommended
}
RETURN users, trusting_nobody, trust, distrust, inferred, items, ratings, events, recommended
