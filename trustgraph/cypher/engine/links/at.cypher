// The numbers of the relationships of one type between one user and any other, in both directions.
MATCH (user) WHERE id(user) = $node
CALL (user) {
  MATCH (user)<<link.out('link')>>(other:<<User>>) RETURN link, other
  UNION
  MATCH (user)<<link.into('link')>>(other:<<User>>) RETURN link, other
}
WITH link WHERE other <> user
RETURN collect(DISTINCT id(link)) AS links
