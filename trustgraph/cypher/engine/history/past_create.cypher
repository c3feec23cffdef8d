// Keep past versions. Each row is [source, target, properties], with node numbers that this transaction has read.
UNWIND $versions AS row
MATCH (source) WHERE id(source) = row[0]
MATCH (target) WHERE id(target) = row[1]
CREATE (source)-[past:TRUSTGRAPH_PAST]->(target)
SET past = row[2]
