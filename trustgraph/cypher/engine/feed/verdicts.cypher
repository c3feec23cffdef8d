// The word that the feed has told of one $user, or of everyone, unless it is `unknown`.
MATCH (user:<<User>><% if one %> {<<user_id>>: $user}<% endif %>)
WITH toStringOrNull(user.<<user_id>>) AS id, toStringOrNull(coalesce(user.trustgraph_verdict, user.trustgraph_in_feed)) AS word
WHERE id IS NOT NULL AND word <> 'unknown'
RETURN collect(id) AS users, collect(word) AS verdicts
