// Call the functions that the trigger needs. Where this fails, the trigger would abort everybody's writes.
RETURN apoc.rel.type(null) AS type, apoc.rel.startNode(null) AS source
