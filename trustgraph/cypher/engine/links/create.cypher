// Create relationships of one type, between node numbers that this transaction has read.
// Rows $starts[i] up to $starts[i + 1] of $targets, $values and $times leave $sources[i].
UNWIND range(0, size($sources) - 1) AS i
MATCH (source) WHERE id(source) = $sources[i]
UNWIND range($starts[i], $starts[i + 1] - 1) AS row
MATCH (target) WHERE id(target) = $targets[row]
WITH *, $values[row] AS value, $times[row] AS micros
WITH *, <<include('engine/times/datetime')>> AS time
CREATE (source)<<link.written('link')>>(target)
<<include('engine/links/set')>>
<% if evidence %>
<<link.setting('link', '.' ~ Ref ~ ' = $refs[row]', '.' ~ Reason ~ ' = $reasons[row]', '.' ~ Verified ~ ' = $verified[row]')>>
<% endif %>
