// The notes of early times on relationships of one type. A database that has never had one is spared the scan.
CALL db.propertyKeys() YIELD propertyKey
WITH propertyKey WHERE propertyKey = 'trustgraph_early_times'
CALL (propertyKey) {
  MATCH (source)-[link:LINK]->(target)
  RETURN collect(
    <<engine/early>>
  ) AS early
}
RETURN early
