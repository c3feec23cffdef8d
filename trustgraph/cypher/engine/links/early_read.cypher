// The notes of early times on some users' relationships of one type.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH source SKIP 0
MATCH (source)<<link.out('link')>>(target)
RETURN collect(
  <<include('engine/links/early') | indent(2)>>
) AS early
