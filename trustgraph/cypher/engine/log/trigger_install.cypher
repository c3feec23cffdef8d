// Install the trigger, or put this text in the place of an earlier one. It runs on the system database.
CALL apoc.trigger.install($database, 'trustgraph', $statement, {phase: 'before'}) YIELD name
RETURN name
