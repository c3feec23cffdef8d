// The digests of forgotten users are unique, and indexed.
CREATE CONSTRAINT trustgraph_forgotten IF NOT EXISTS FOR (gone:TrustgraphForgotten) REQUIRE gone.digest IS UNIQUE
