// How many relationships of one type leave each of some nodes, so that a read can be cut into pages.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
RETURN collect(number) AS nodes, collect(COUNT { (source)-[:<<link.first_types>>]->() }) AS degrees
