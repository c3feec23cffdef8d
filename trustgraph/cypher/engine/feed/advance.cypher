// Give the feed $rows more numbers, from `first` on. Those follow the clock, so that a restored database can't give
// a number again.
MATCH (state:TrustgraphState)
WITH state, coalesce(state.feed_number, 0) AS last
WITH *, CASE WHEN last < 1000 * timestamp() THEN 1000 * timestamp() ELSE last + 1 END AS first
SET state.feed_number = first + $rows - 1, state.feed_avoids = coalesce(state.feed_avoids, 0) + $avoids
RETURN first, last
