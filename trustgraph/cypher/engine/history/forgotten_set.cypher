// Note that a user is forgotten, or is back. A ban that they haven't come back to yet stays noted.
MERGE (gone:TrustgraphForgotten {digest: $digest})
SET gone.at = coalesce($at, gone.at), gone.back = $at IS NULL,
    gone.banned = $at IS NOT NULL AND ($banned OR coalesce(gone.banned, false))
