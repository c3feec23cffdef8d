// Delete these users' TRUST_INF to anybody about whom they have made a statement.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH source
MATCH (source)-[edge:TRUST_INF]->(target)
WHERE EXISTS { (source)<<statement.out()>>(target) }
DELETE edge
