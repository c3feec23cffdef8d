// Whether relationships of one type lead from users to their targets, whether any has the value or a time that can
// be read, and their properties.
RETURN EXISTS { (:User)-[:LINK]->(:Node) } AS found,
       EXISTS { MATCH (:User)-[link:LINK]->(:Node) WHERE link.value IS NOT NULL } AS valued,
       EXISTS {
         MATCH (:User)-[link:LINK]->(:Node) WHERE $timed WITH link.time AS time WHERE
         <<engine/seconds>>
         IS NOT NULL
         RETURN 1
       } AS timed,
       COLLECT {
         MATCH (:User)-[link:LINK]->(:Node) WITH link LIMIT 1000 UNWIND keys(link) AS key RETURN DISTINCT key ORDER BY key
       } AS keys
