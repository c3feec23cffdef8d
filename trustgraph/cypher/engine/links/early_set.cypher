// Set, or with nulls remove, the notes of early times between node numbers that this transaction has read.
UNWIND $notes AS note
MATCH (source) WHERE id(source) = note[0]
MATCH (target) WHERE id(target) = note[1]
// SKIP keeps the planner to the seeks above.
WITH source, target, note SKIP 0
MATCH (source)<<link.out('link')>>(target)
WITH link, note WHERE <<link.ref('link')>> = note[2]
SET link.trustgraph_early_times = note[3], link.trustgraph_counts_from = note[4]
