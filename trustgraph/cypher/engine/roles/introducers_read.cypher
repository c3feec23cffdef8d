// The introducers whom the last calibration found.
MATCH (user:TrustgraphIntroducer)
RETURN collect(id(user)) AS nodes
