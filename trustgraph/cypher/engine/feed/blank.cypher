// Empty one user's rows. Their numbers stay, as a reader may have come to one.
MATCH (turn:TrustgraphTurn {user: $user})
REMOVE turn.user, turn.before, turn.after, turn.at
