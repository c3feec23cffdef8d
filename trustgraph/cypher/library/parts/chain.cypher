// A shortest `chain` of trust from `me` to `other`, as ids.
// Neo4j applies these tests during its search from both ends. A test of the length would make it list every path.
<% if trust.review %>
MATCH path = shortestPath((me)-[:<<trust.first_types>>|<<trust.types>>*..12]->(other))
WHERE all(step IN nodes(path) WHERE step:<<trust.review>> OR step:<<User>> AND <<may_pass>>)
  AND all(trust IN relationships(path) WHERE CASE WHEN startNode(trust):<<trust.review>>
    THEN trust:<<trust.types>> AND endNode(trust):<<User>> AND <<trust.is_readable('trust')>>
    ELSE trust:<<trust.first_types>> AND endNode(trust):<<trust.review>> END)
<% else %>
MATCH path = shortestPath((me)-[:<<trust.types>>*..6]->(other))
WHERE all(step IN nodes(path) WHERE step:<<User>> AND <<may_pass>>)
  AND all(trust IN relationships(path) WHERE <<trust.is_readable('trust')>>)
<% endif %>
WITH [step IN nodes(path) WHERE step:<<User>> | step.<<user_id>>] AS chain
