// How many relationships of one type lead between each two sets of labels.
MATCH (source)-[:<<type>>]->(target)
RETURN labels(source) AS source, labels(target) AS target, count(*) AS links
