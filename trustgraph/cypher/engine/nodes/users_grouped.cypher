// The users who have the number of a faction, or of a ring.
MATCH (user:<<User>>) WHERE user.trustgraph_<<key>> IS NOT NULL
RETURN collect(id(user)) AS nodes, collect(user.trustgraph_<<key>>) AS groups
