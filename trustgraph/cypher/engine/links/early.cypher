// An expression: the ends of `link`, its ref and its note of early times, or null if it has none.
CASE WHEN link.trustgraph_early_times IS :: LIST<FLOAT NOT NULL> NOT NULL
     THEN [id(source), id(target), <<link.ref('link')>>,
           link.trustgraph_early_times, toFloatOrNull(link.trustgraph_counts_from)] END
