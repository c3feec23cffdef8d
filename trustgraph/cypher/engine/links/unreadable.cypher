// How many relationships of one type have no finite number above $least, and the ends of a few.
MATCH (user:<<User>>)<<link.out('link')>>(node:<<Node>>)
WHERE NOT coalesce($least < coalesce(<<link.value('link')>>, $absent) < Infinity, false)
RETURN count(link) AS links, collect([user.<<user_id>>, node.<<node_id>>])[..$examples] AS examples
