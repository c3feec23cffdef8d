// How many relationships of each type lead from a user to a user.
MATCH (:<<User>>)-[link]->(:<<User>>)
WITH type(link) AS type, count(*) AS links WHERE NOT type IN ['TRUST_INF', 'TRUSTGRAPH_PAST', 'TRUSTGRAPH_STRUCK']
RETURN type, links ORDER BY type
