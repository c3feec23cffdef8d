// Delete relationships whose numbers this transaction has read.
UNWIND $links AS number
MATCH ()-[link]->() WHERE id(link) = number
DELETE link
