// A row if any statement has a ref or a reason, is verified or is struck.
MATCH ()-[:TRUSTGRAPH_STRUCK]->()
RETURN true AS found LIMIT 1
UNION
MATCH ()<<statement.out('link')>>()
WITH link WHERE <<trust.ref('link')>> <> '' OR <<trust.reason('link')>> <> '' OR <<trust.verified('link')>>
RETURN true AS found LIMIT 1
