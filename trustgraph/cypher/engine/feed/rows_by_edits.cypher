// The feed's rows that edits caused, from one Unix time up to another, if there is one.
MATCH (turn:TrustgraphTurn) WHERE turn.edited_since IS NOT NULL AND turn.user IS NOT NULL
WITH turn, turn.at.epochMillis / 1e3 AS at WHERE floor($since * 1e3) / 1e3 <= at <= coalesce($until, at)
WITH turn, at ORDER BY turn.number
RETURN collect([turn.edited_since, turn.number, at, turn.user, turn.before, turn.after]) AS rows
