// Among some nodes with the label `target`, the share that just one relationship of one type reaches.
MATCH (node:<<target>>) WITH node LIMIT $most
WITH COUNT { (node)<-[:<<type>>]-() } AS links
RETURN avg(toFloat(toInteger(links = 1))) AS share
