// What tells this database from every other, at whatever address it is reached.
CALL db.info() YIELD id
RETURN id
