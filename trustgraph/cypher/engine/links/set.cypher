// Clauses: give `link` its `value` and `time`, and say when that arrived and by whom.
<<link.setting('link', ' += ' ~ link.properties('link', 'value', 'time'))>>
SET link.trustgraph_arrived = $arrived, link.trustgraph_by = $by
