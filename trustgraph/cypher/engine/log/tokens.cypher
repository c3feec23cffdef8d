// The token of every entry in the log. It is read whole, so that an entry which commits late can't be passed over.
MATCH (entry:TrustgraphChange)
WITH id(entry) AS number, entry.token AS token WHERE token IS NOT NULL
RETURN collect(number) AS entries, collect(token) AS tokens
