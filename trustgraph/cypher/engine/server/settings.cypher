// Where the server keeps its files, and where it listens.
SHOW SETTINGS 'server.directories.neo4j_home', 'server.bolt.listen_address' YIELD name, value
RETURN name, value
