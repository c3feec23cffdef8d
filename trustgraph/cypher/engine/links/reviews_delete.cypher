// Delete the reviews that some of these relationships leave. This transaction has read their numbers.
MATCH (review)-[link]->() WHERE id(link) IN $links
WITH review SKIP 0 WHERE review:<<link.review>>
DETACH DELETE review
