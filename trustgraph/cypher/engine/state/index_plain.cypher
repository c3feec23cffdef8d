// An index on some ids that belongs to no constraint. Beside one, no constraint can be made.
SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, owningConstraint
WHERE entityType = 'NODE' AND labelsOrTypes = [$label] AND properties = [$property] AND owningConstraint IS NULL
RETURN name
