// Some entries of the log.
UNWIND $entries AS number
MATCH (entry) WHERE id(entry) = number
RETURN collect(properties(entry)) AS entries
