// Drop our constraint on users' ids, and its index's file. Only for a copy that nobody else can write to.
DROP CONSTRAINT trustgraph_user_id
