// How many statements have each of three properties in a form that can be read, and in any form.
MATCH (:<<User>>)-[<<statement('link')>>]->(:<<User>>)
RETURN count(toStringOrNull(link.<<ref>>)) AS ref, count(link.<<ref>>) AS any_ref,
       count(toStringOrNull(link.<<reason>>)) AS reason, count(link.<<reason>>) AS any_reason,
       count(CASE WHEN link.<<verified>> IS :: BOOLEAN NOT NULL THEN 1 END) AS verified, count(link.<<verified>>) AS any_verified
