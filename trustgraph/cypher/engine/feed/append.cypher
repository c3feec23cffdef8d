// Add rows, each of which is [user, before, after]. Each names the number before its own.
UNWIND range(0, size($turns) - 1) AS i
CREATE (:TrustgraphTurn {number: $first + i, follows: CASE i WHEN 0 THEN $last ELSE $first + i - 1 END, at: datetime(),
                         user: $turns[i][0], before: $turns[i][1], after: $turns[i][2], edited_since: $edited_since})
