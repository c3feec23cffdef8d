// What tells this database from every other, at whatever address it is reached, and its name.
CALL db.info() YIELD id, name
RETURN id, name
