// How many relationships of one type lead from users to their targets.
MATCH (:<<User>>)<<link.out('link')>>(:<<Node>>)
RETURN count(link) AS links
