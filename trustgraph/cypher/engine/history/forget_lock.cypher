// Lock a user, so that edits wait until this transaction ends.
// Neo4j keeps a property's name for good, and by this one a backup knows that there are traces to leave out.
MATCH (user:<<User>> {<<user_id>>: $user})
SET user.trustgraph_forgot = true
REMOVE user.trustgraph_forgot
