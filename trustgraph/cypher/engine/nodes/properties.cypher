// Some properties of the users who have some ids, or with no $keys all that they have, and which of the $labels.
UNWIND $ids AS id
MATCH (user:<<User>> {<<user_id>>: id})
RETURN collect(toString(id)) AS ids, collect([label IN $labels WHERE label IN labels(user)]) AS labels,
       collect([key IN coalesce($keys, keys(user)) WHERE user[key] IS NOT NULL AND NOT key STARTS WITH 'trustgraph_' | [key, user[key]]]) AS entries
