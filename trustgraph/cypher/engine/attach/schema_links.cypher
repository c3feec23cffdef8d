// The properties of some relationships of one type between two labels.
MATCH (:<<source>>)-[link:<<type>>]->(:<<target>>)
RETURN properties(link) AS properties LIMIT $most
