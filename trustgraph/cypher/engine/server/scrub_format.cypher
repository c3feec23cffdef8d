// The format of a database's files.
SHOW DATABASES YIELD name, store WHERE name = $database RETURN store
