// Which of some digests are those of forgotten users.
MATCH (gone:TrustgraphForgotten) WHERE gone.digest IN $digests
RETURN gone.digest AS digest, gone.at AS at, gone.banned AS banned, gone.back AS back
