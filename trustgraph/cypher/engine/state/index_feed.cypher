// The feed's rows are read in the order of their numbers.
CREATE INDEX trustgraph_feed IF NOT EXISTS FOR (turn:TrustgraphTurn) ON (turn.number)
