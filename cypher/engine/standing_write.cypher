// Store the community's view of users. Nulls remove it.
UNWIND range(0, size($ids) - 1) AS i
MATCH (user:User {id: $ids[i]})
SET user.trustgraph_standing = $standing[i], user.trustgraph_verdict = $verdict[i], user.trustgraph_chance = $chance[i]
