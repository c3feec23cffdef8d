// Add rows, each of which is [user, before, after]. Each names the number before its own.
<<include('engine/feed/advance')>>
SET state.feed_avoids = coalesce(state.feed_avoids, 0) + size([turn IN $turns WHERE turn[2] = 'avoid'])
WITH first, last
UNWIND range(0, $rows - 1) AS i
CREATE (:TrustgraphTurn {number: first + i, follows: CASE i WHEN 0 THEN last ELSE first + i - 1 END, at: datetime(),
                         user: $turns[i][0], before: $turns[i][1], after: $turns[i][2]})
