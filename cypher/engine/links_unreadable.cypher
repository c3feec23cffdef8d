// How many relationships of one type have no finite number above $least, and the ends of a few.
MATCH (user:User)-[link:LINK]->(node:Node)
WHERE NOT coalesce($least < coalesce(link.value, $absent) < Infinity, false)
RETURN count(link) AS links, collect([user.id, node.id])[..$examples] AS examples
