// The statement that makes our constraint on users' ids again, if there is one.
SHOW CONSTRAINTS YIELD name, createStatement WHERE name = 'trustgraph_user_id' RETURN createStatement
