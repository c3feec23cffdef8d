// The labels and relationship types that the database has.
RETURN COLLECT { CALL db.labels() YIELD label RETURN label ORDER BY label } AS labels,
       COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS type RETURN type ORDER BY type } AS types
