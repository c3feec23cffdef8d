// The verdicts that are stored on some users, as columns. collect() drops nulls, so a missing value becomes NaN.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH number, user SKIP 0
RETURN collect(number) AS nodes
<% for key in keys %>
  , collect(coalesce(user.trustgraph_<<key>>, NaN)) AS <<key>>
<% endfor %>
