// The APOC trigger that logs hand-written changes, just before their commit. It only creates a node, so it locks nothing.
// The names come from the bookkeeping node, so one text serves every mapping. Our own writes log themselves.
CYPHER replan=skip
WITH $metaData.trustgraph IS NULL AS by_hand WHERE by_hand
MATCH (state:TrustgraphState) WHERE COUNT { (:TrustgraphChange) } < state.log_limit
WITH state.log_labels AS ours, state.log_ids AS ids, state.log_statements AS statements, state.log_ratings AS ratings,
     coalesce(state.log_reviews, []) AS review_labels, coalesce(state.log_review_keys, []) AS review_keys
WITH *, ours[..-1] AS users
CALL (users, statements, ratings, review_labels, review_keys) {
  CALL (statements, ratings, review_labels, review_keys) {
    UNWIND [$createdRelationships, $deletedRelationships] + [
      properties IN [$assignedRelationshipProperties, $removedRelationshipProperties] |
      [key IN keys(properties) | properties[key]]
    ] AS lists
    UNWIND lists AS list
    UNWIND list AS changed
    // APOC's functions can read a deleted relationship, and Cypher's own can't.
    WITH CASE WHEN changed IS :: RELATIONSHIP THEN changed ELSE changed['relationship'] END AS edge
    WITH edge, apoc.rel.type(edge) AS type WHERE type IN statements OR type IN ratings OR type = 'TRUST_INF'
    RETURN type, id(apoc.rel.startNode(edge)) AS start
    UNION
    UNWIND [key IN review_keys | coalesce($assignedNodeProperties[key], []) + coalesce($removedNodeProperties[key], [])] AS list
    UNWIND list AS changed
    RETURN null AS type, id(changed.node) AS start
    UNION
    UNWIND [label IN review_labels | coalesce($assignedLabels[label], []) + coalesce($removedLabels[label], [])] AS list
    UNWIND list AS changed
    RETURN '' AS type, id(changed) AS start
  }
  MATCH (node) WHERE id(node) = start
  // A change of a review is its authors'. One that was deleted isn't found, but the relationships to it were deleted too.
  WITH CASE WHEN type = '' OR any(label IN labels(node) WHERE label IN review_labels)
            THEN COLLECT { MATCH (node)<-[wrote]-(author) RETURN [type(wrote), author] } ELSE [[type, node]] END AS links
  UNWIND links AS link
  WITH link[0] AS type, link[1] AS user
  WHERE (type IN statements OR type IN ratings OR type = 'TRUST_INF') AND any(label IN labels(user) WHERE label IN users)
  // Many more have inferred trust in a hub than have spoken of it, and its deletion should need no scan.
  WITH DISTINCT type, id(user) AS source LIMIT 100001
  RETURN collect(CASE WHEN type IN statements THEN source END) AS speakers,
         collect(CASE WHEN type IN ratings THEN source END) AS raters,
         collect(CASE WHEN type = 'TRUST_INF' THEN source END) AS sources, count(*) AS touched
}
CALL (ours, users, ids) {
  UNWIND [key IN ids | coalesce($assignedNodeProperties[key], []) + coalesce($removedNodeProperties[key], [])] AS list
  UNWIND list AS changed
  // A deleted node isn't found.
  MATCH (node) WHERE id(node) = id(changed.node)
  WITH node WHERE any(label IN labels(node) WHERE label IN ours)
  WITH DISTINCT node LIMIT 10001
  RETURN collect(id(node)) AS nodes, count(CASE WHEN any(label IN labels(node) WHERE label IN users) THEN 1 END) AS named
}
// A node that is deleted counts as losing its labels and properties.
WITH *, [node IN $deletedNodes | id(node)] AS deleted,
     COLLECT { UNWIND ours AS label UNWIND coalesce($removedLabels[label], []) AS node RETURN id(node) } AS unlabelled
WITH *,
     CASE WHEN touched > 100000 OR size(speakers) + size(raters) > 10000 OR size(nodes) + size(unlabelled) > 10000 THEN true ELSE
       // A node that loses its label, or an old one that gets it, changes what others' relationships mean.
       any(node IN unlabelled WHERE NOT node IN deleted)
       OR any(label IN ours WHERE $assignedLabels[label] IS NOT NULL
              AND size($assignedLabels[label]) > size([node IN $createdNodes WHERE label IN labels(node)]))
       OR any(key IN ['trustgraph_id', 'trustgraph_fingerprint', 'trustgraph_kept'] WHERE $assignedNodeProperties[key] IS NOT NULL
              OR any(changed IN coalesce($removedNodeProperties[key], []) WHERE NOT id(changed.node) IN deleted))
     END AS everything,
     keys($assignedLabels) + keys($removedLabels) + keys($assignedNodeProperties) AS names
WITH *, any(name IN names WHERE name IN ['TrustgraphBanned', 'trustgraph_banned_at', 'trustgraph_banned_until']) AS bans
WITH *, bans OR any(name IN names WHERE name IN ['TrustgraphVetted', 'TrustgraphAnchor', 'TrustgraphWithdrawn']) AS roles,
     named > size([node IN $createdNodes WHERE any(label IN labels(node) WHERE label IN users)])
     OR any(label IN users WHERE $removedLabels[label] IS NOT NULL) AS renamed
WHERE everything OR roles OR touched > 0 OR nodes + unlabelled <> []
WITH CASE WHEN everything THEN {everything: true}
          ELSE {statements: speakers, ratings: raters, inferred: sources, nodes: nodes + unlabelled, roles: roles,
                outdates: bans OR renamed OR sources <> []} END AS news
<<include('engine/log/entry')>>
