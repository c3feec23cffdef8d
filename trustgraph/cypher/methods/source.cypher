// Each source, with their own statements.
UNWIND <<sources>> AS source_id
MATCH (user:<<User>> {<<user_id>>: source_id})
<<include(statements)>>
WITH user AS source, trusted AS friendships, trust_total AS total, largest AS own_largest,
     [edge IN trusted | edge[0]] AS friends, shuns AS foes,
     [['trust', id(user), trust_digest], ['distrust', id(user), distrust_digest]] AS own_readings
