// Set the values, times and evidence of relationships whose numbers this transaction has read. Other properties stay.
// $values is a map by number: with one MATCH for each row, a plan made on a small graph would scan for each row.
MATCH ()-[link]->() WHERE id(link) IN $links
WITH link, $values[toString(id(link))] AS row
WITH *, row[0] AS value, row[1] AS micros
WITH *, <<include('engine/times/datetime')>> AS time
<<include('engine/links/set')>>
<% if evidence %>
<<link.setting('link', '.' ~ Reason ~ ' = row[2]', '.' ~ Verified ~ ' = row[3]')>>
<% endif %>
