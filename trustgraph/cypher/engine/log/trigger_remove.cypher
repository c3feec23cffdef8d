// Remove the trigger. It runs on the system database.
CALL apoc.trigger.drop($database, 'trustgraph') YIELD name
RETURN name
