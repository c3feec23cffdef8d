// Our indexes. Each of our constraints has one, of the same name.
SHOW INDEXES YIELD name, owningConstraint WHERE name =~ $pattern
RETURN name, owningConstraint ORDER BY name
