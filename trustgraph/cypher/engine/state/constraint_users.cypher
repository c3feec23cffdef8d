// Users' ids are unique, and indexed.
CREATE CONSTRAINT trustgraph_user_id IF NOT EXISTS FOR (user:<<User>>) REQUIRE user.<<user_id>> IS UNIQUE
