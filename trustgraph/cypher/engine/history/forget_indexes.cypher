// Other applications' indexes on users' ids. We never rebuild those.
SHOW INDEXES YIELD name, entityType, labelsOrTypes, properties
WHERE entityType = 'NODE' AND any(label IN $labels WHERE label IN labelsOrTypes) AND $property IN properties
  AND NOT name STARTS WITH 'trustgraph_'
RETURN name ORDER BY name
