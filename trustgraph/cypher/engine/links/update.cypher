// Set the values and times of relationships whose numbers this transaction has read. Their other properties stay.
// $values is a map by number: with one MATCH for each row, a plan made on a small graph would scan for each row.
MATCH ()-[link]->() WHERE id(link) IN $links
WITH link, $values[toString(id(link))][0] AS value, $values[toString(id(link))][1] AS micros
WITH *, <<include('engine/times/datetime')>> AS time
<<include('engine/links/set')>>
