// Remove one trace of ours. Numbers are reused, so each is tested again.
MATCH <<trace.pattern>> WHERE id(it) IN $numbers AND (<<trace.condition>>)
<<trace.removal>>
