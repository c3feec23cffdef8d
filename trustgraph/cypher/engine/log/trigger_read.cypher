// Whether our trigger is there and at work, and which others may write where it can't see. APOC tells each `before`
// trigger what the transaction did before any of them ran. Those of other phases write in transactions of their own.
CALL apoc.trigger.list() YIELD name, query, selector, paused
WITH name, paused, name = 'trustgraph' AS ours, coalesce(selector.phase, 'before') = 'before' AS before,
     // APOC from 2025.03 on adds a version of Cypher to the options, so only what follows those is compared.
     query ENDS WITH split($statement, 'replan=skip')[-1] AS same_text
ORDER BY name
WITH collect(CASE WHEN ours THEN {paused: paused, current: same_text AND before} END)[0] AS ours,
     collect(CASE WHEN before AND NOT ours AND NOT paused THEN name END) AS others
RETURN {installed: ours IS NOT NULL, at_work: coalesce(ours.current AND NOT ours.paused, false), others: others} AS found
