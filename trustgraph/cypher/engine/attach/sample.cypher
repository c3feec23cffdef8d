// The properties of some relationships of one type, to hint at what a mapping could name.
MATCH (:<<User>>)-[link:<<carrier.type>>]->(:<<Node>>)
RETURN properties(link) AS properties LIMIT 1000
