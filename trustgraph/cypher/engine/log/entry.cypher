// A clause: log the map `news`. Tokens have 48 bits, so that those of a whole log can be added up.
CREATE (entry:TrustgraphChange {token: toInteger(rand() * 281474976710656), at: timestamp()})
SET entry += news
