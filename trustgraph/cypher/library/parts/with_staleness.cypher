<<header>>
//   stale   whether a stored value that this query reads is out of date; null if that can't be told
<<include('library/parts/freshness')>>
WITH any(one IN stored WHERE one.value IN $stored_values AND one.at IS NOT NULL AND NOT one.current) AS stale
CALL () {
<<body | indent(2, true)>>
}
RETURN <<columns | join(', ')>>, stale
