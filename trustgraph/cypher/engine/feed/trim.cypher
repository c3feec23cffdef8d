// Delete the feed's oldest rows.
MATCH (turn:TrustgraphTurn) WHERE turn.number > 0
WITH turn ORDER BY turn.number LIMIT $rows
DELETE turn
RETURN count(*) AS removed
