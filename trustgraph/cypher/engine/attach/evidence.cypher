// How many statements have each of three properties in a form that can be read, and in any form.
MATCH (:<<User>>)<<statement.out('link')>>(:<<User>>)
RETURN count(toStringOrNull(<<statement.held('link', ref)>>)) AS ref, count(<<statement.held('link', ref)>>) AS any_ref,
       count(toStringOrNull(<<statement.held('link', reason)>>)) AS reason, count(<<statement.held('link', reason)>>) AS any_reason,
       count(CASE WHEN <<statement.held('link', verified)>> IS :: BOOLEAN NOT NULL THEN 1 END) AS verified, count(<<statement.held('link', verified)>>) AS any_verified
