// Who objects to a user, and whether that is struck. With an $author, just that one, if they ever did.
MATCH (account) WHERE id(account) = $node
CALL (account) {
  MATCH (author:<<User>>)<<distrust.out()>>(account) RETURN author
  UNION
  MATCH (author:<<User>>)-[past:TRUSTGRAPH_PAST]->(account) WHERE $author IS NOT NULL AND past['weight'] < 0
  RETURN author
}
WITH author, account WHERE author <> account AND ($author IS NULL OR id(author) = $author)
RETURN id(author) AS author, <<is_struck('author', 'account')>> AS struck
