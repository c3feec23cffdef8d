// Withdraw items, or reinstate them. It returns those for whom that is news.
UNWIND $nodes AS number
MATCH (item) WHERE id(item) = number
WITH item WHERE item:TrustgraphWithdrawn XOR $withdrawn
FOREACH (once IN CASE WHEN $withdrawn THEN [1] ELSE [] END | SET item:TrustgraphWithdrawn)
FOREACH (once IN CASE WHEN $withdrawn THEN [] ELSE [1] END | REMOVE item:TrustgraphWithdrawn)
RETURN collect(toString(item.<<item_id>>)) AS ids
