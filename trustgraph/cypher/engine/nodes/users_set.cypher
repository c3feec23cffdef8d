// Set some of our properties on users. Each is a column among the parameters, where a null removes it.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (user) WHERE id(user) = $nodes[i]
// SKIP keeps the planner to the seek above. It could else scan the users for each row.
WITH user, i SKIP 0 WHERE user:<<User>> AND user.<<user_id>> = $ids[i]
<% if "verdict" in keys %>
// Setting the word that the feed knows locks the node, so that no ban comes between reading and replacing it.
SET user.trustgraph_in_feed = coalesce(user.trustgraph_verdict, user.trustgraph_in_feed)
WITH user, i, [toString($ids[i]), coalesce(toStringOrNull(user.trustgraph_in_feed), 'unknown'), coalesce($verdict[i], 'unknown')] AS turn
<% endif %>
SET <% for key in keys %><<", " if not loop.first>>user.trustgraph_<<key>> = $<<key>>[i]<% endfor %>

<% if "verdict" in keys %>
RETURN collect(CASE WHEN turn[1] <> turn[2] THEN turn END) AS turns
<% endif %>

