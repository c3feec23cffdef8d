// The feed's rows between two numbers.
MATCH (turn:TrustgraphTurn) WHERE $after < turn.number <= $last
WITH turn ORDER BY turn.number <<order>> LIMIT $limit
RETURN collect([turn.follows, turn.number, turn.at.epochMillis / 1e3, turn.user, turn.before, turn.after]) AS rows
