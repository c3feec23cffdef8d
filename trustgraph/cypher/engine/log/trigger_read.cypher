// The text of our trigger, if it is at work on this database.
CALL apoc.trigger.list() YIELD name, query, paused
WITH query WHERE name = 'trustgraph' AND NOT paused
RETURN query
