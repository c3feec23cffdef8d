// The properties of some relationships of one type, or of their reviews, to hint at what a mapping could name.
MATCH (:<<User>>)<<step>>(:<<Node>>)
RETURN properties(<<holder>>) AS properties LIMIT 1000
