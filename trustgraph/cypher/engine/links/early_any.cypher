// A row if any relationship has ever had a note of early times. In most databases none has.
CALL db.propertyKeys() YIELD propertyKey
WITH propertyKey WHERE propertyKey = 'trustgraph_early_times'
RETURN propertyKey
