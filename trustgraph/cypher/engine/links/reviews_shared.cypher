// A row if one of these relationships leaves a review that has several authors, or several subjects.
MATCH (review)-[link]->() WHERE id(link) IN $links
WITH review SKIP 0
WHERE review:<<link.review>> AND (COUNT { (review)<-[:<<link.first_types>>]-(:<<User>>) } > 1
  OR COUNT { (review)-[:<<trust.types>>|<<ratings.types>>]->(:<<User>>|<<Item>>) } > 1)
RETURN id(review) AS review LIMIT 1
