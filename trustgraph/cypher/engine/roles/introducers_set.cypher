// Store these users as introducers. Those who are stored already aren't touched.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH user WHERE NOT user:TrustgraphIntroducer
SET user:TrustgraphIntroducer
