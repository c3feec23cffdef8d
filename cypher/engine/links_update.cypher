// Set the values of relationships whose numbers this transaction has read. Their other properties stay.
UNWIND range(0, size($links) - 1) AS row
MATCH ()-[link]->() WHERE id(link) = $links[row]
SET link.value = $values[row]
