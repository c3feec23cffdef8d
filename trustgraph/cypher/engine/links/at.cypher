// The numbers of the relationships of one type between one user and any other, in both directions.
MATCH (user) WHERE id(user) = $node
MATCH (user)-[<<link('link')>>]-(other:<<User>>) WHERE other <> user
RETURN collect(id(link)) AS links
