// A clause: give `link` its `value` and `time`, and say when that arrived and by whom.
SET link += <<link.properties('link', 'value', 'time')>>, link.trustgraph_arrived = $arrived, link.trustgraph_by = $by
