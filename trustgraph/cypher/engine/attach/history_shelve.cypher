// Move some past versions of statements, or of ratings, from one shelf to another. Those on none are the history.
MATCH ()-[past:TRUSTGRAPH_PAST]->()
WHERE past.what = $what AND coalesce(past.shelf, '') = coalesce($old, '')
WITH past LIMIT $most
SET past.shelf = $new
RETURN count(past) AS moved
