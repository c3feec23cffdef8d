// The numbers of the nodes, or of the relationships, that hold one trace of ours.
MATCH <<trace.pattern>> WHERE <<trace.condition>>
RETURN collect(id(it)) AS numbers
