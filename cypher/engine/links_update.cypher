// Set the values of relationships whose numbers this transaction has read. Their other properties stay.
// $values is a map by number: with one MATCH for each row, a plan made on a small graph would scan for each row.
MATCH ()-[link]->() WHERE id(link) IN $links
SET link.value = $values[toString(id(link))]
