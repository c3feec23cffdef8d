// What is noted of the forgotten users who have some digests, or of everyone.
MATCH (gone:TrustgraphForgotten) <<"" if everyone else "WHERE gone.digest IN $digests">>
RETURN properties(gone) AS user
