// The relationships of one type that are read as nothing, by the labels at their ends.
// They are read from a user to a user if $to_users, and from a user to an item if $to_items.
MATCH (source)-[:<<type>>]->(target)
WHERE NOT (source:<<User>> AND ($to_users AND target:<<User>> OR $to_items AND target:<<Item>>))
RETURN [label IN labels(source) WHERE NOT label STARTS WITH 'Trustgraph'] AS source,
       [label IN labels(target) WHERE NOT label STARTS WITH 'Trustgraph'] AS target, count(*) AS links
