// The relationships of one type that are read as nothing, by the labels at their ends. `ends` are those that are read.
MATCH (source)-[:<<type>>]->(target)
WHERE NOT (<% for start, end in ends %><<' OR ' if not loop.first>>source:<<start>> AND target:<<end>><% endfor %>)
RETURN [label IN labels(source) WHERE NOT label STARTS WITH 'Trustgraph'] AS source,
       [label IN labels(target) WHERE NOT label STARTS WITH 'Trustgraph'] AS target, count(*) AS links
