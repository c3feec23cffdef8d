// Two processes that start at once make one bookkeeping node.
CREATE CONSTRAINT trustgraph_state IF NOT EXISTS FOR (state:TrustgraphState) REQUIRE state.key IS UNIQUE
