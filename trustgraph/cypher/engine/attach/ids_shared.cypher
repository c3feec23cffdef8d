// The ids that users with different $labels have in common.
MATCH (user:<<User>>) WHERE user.<<user_id>> IS NOT NULL
WITH user.<<user_id>> AS id, count(DISTINCT [label IN $labels WHERE label IN labels(user)]) AS kinds WHERE kinds > 1
RETURN count(id) AS ids, min(id) AS example
