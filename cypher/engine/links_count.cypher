// How many relationships of one type there are. Neo4j keeps this count, so it costs nothing.
MATCH ()-[link:LINK]->()
RETURN count(link) AS links
