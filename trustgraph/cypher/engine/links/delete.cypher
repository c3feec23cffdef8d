// Delete relationships whose numbers this transaction has read.
MATCH ()-[link]->() WHERE id(link) IN $links
DELETE link
