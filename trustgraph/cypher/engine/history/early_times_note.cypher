// Keep on users the times that lie ahead of edits which left no relationship, so that `forget` knows those too.
UNWIND $users AS row
MATCH (user:<<User>> {<<user_id>>: row[0]})
WITH user, [time IN coalesce(user.trustgraph_early_times, []) WHERE time > $now] AS known, row[1] AS times
SET user.trustgraph_early_times = (known + [time IN times WHERE NOT time IN known])[-$most..]
