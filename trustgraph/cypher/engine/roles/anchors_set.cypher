// Make these users the only anchors. It returns the ids of those who no longer are, and of those who newly are.
CALL () {
  MATCH (user:TrustgraphAnchor) WHERE NOT id(user) IN $nodes
  REMOVE user:TrustgraphAnchor
  RETURN collect(toStringOrNull(user.<<user_id>>)) AS unanchor
}
CALL () {
  UNWIND $nodes AS number
  MATCH (user) WHERE id(user) = number AND NOT user:TrustgraphAnchor
  SET user:TrustgraphAnchor
  RETURN collect(toString(user.<<user_id>>)) AS anchor
}
RETURN unanchor, anchor
