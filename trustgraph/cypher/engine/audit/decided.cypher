// The evidence of every decision that stands.
MATCH (entry:TrustgraphAction) WHERE entry.undone_by IS NULL
UNWIND entry.evidence AS digest
RETURN collect(digest) AS evidence
