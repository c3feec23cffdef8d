// A clause: log the map `news`. Tokens have 48 bits, so that those of a whole log can be added up.
// The last bit is set if it outdates all that is stored for Cypher, and the one before if it may outdate verdicts.
CREATE (entry:TrustgraphChange {at: timestamp(), token: 4 * toInteger(rand() * 70368744177664) + CASE
  WHEN news.everything OR news.outdates OR news.statements <> [] THEN 3 WHEN news.roles THEN 2 ELSE 0 END})
SET entry += news
