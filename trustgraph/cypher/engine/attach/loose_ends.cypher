// How many relationships lead from a user to a review that is about nothing, and from a review with no author to a subject.
// Each of `subjects` is a type and a label.
MATCH (review:<<review>>)
WITH COUNT { (review)<-[:<<wrote>>]-(:<<User>>) } AS authors,
     [<% for type, label in subjects %><<', ' if not loop.first>>COUNT { (review)-[:<<type>>]->(:<<label>>) }<% endfor %>] AS subjects
WITH authors, subjects WHERE authors = 0 OR all(links IN subjects WHERE links = 0)
RETURN sum(authors) AS about_nothing,
       [<% for _ in subjects %><<', ' if not loop.first>>sum(subjects[<<loop.index0>>])<% endfor %>] AS by_nobody
