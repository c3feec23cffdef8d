// Note that users are forgotten, or are back.
UNWIND $users AS user
MERGE (gone:TrustgraphForgotten {digest: user.digest})
SET gone += user
