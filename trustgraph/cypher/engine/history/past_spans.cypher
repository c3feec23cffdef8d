// From when until when some users' past statements, bans and strikes stood. A reverted edit may have lied about its time.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH number, source SKIP 0
MATCH (source)-[past:TRUSTGRAPH_PAST]->(target) WHERE past.what IN ['statements', 'ban', 'strike'] AND past.until IS NOT NULL
  AND CASE WHEN past.what = 'statements' THEN coalesce(past.shelf, '') = coalesce($shelf, '') ELSE true END
WITH number, target, past, past['time'] AS time
RETURN collect(number) AS sources, collect(id(target)) AS targets, collect(past['weight']) AS values,
       collect(coalesce(time, NaN)) AS times, collect(past.until) AS until, collect(past.what) AS what,
       collect(coalesce(past['ref'], '')) AS slots, collect(coalesce(past['verified'], false)) AS verified,
       collect(coalesce(CASE WHEN past.reverted OR past['weight'] = 0 AND time IS NULL THEN past.arrived END, time, -Infinity)) AS since
