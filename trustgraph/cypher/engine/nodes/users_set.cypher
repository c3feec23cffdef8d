// Set some of our properties on users. Each is a column among the parameters, where a null removes it.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (user) WHERE id(user) = $nodes[i]
// SKIP keeps the planner to the seek above. It could else scan the users for each row.
WITH user, i SKIP 0 WHERE user:<<User>> AND user.<<user_id>> = $ids[i]
SET <% for key in keys %><<", " if not loop.first>>user.trustgraph_<<key>> = $<<key>>[i]<% endfor %>

