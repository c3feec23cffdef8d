// The users whose ban has run out, and who still have its label.
MATCH (user:TrustgraphBanned) WHERE user.trustgraph_banned_until <= datetime()
RETURN collect(id(user)) AS nodes
