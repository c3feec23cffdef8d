// Vet users, or end that. It returns those for whom that is news.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH user WHERE user:TrustgraphVetted XOR $vetted
FOREACH (once IN CASE WHEN $vetted THEN [1] ELSE [] END | SET user:TrustgraphVetted)
FOREACH (once IN CASE WHEN $vetted THEN [] ELSE [1] END | REMOVE user:TrustgraphVetted)
RETURN collect(toString(user.<<user_id>>)) AS ids
