// A row if this database has a trigger of our name.
CALL apoc.trigger.list() YIELD name
WITH name WHERE name = 'trustgraph'
RETURN name
