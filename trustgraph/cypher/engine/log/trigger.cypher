// The APOC trigger that logs hand-written changes, just before their commit. It only creates a node, so it locks nothing.
// The names come from the bookkeeping node, so one text serves every mapping. Our own writes log themselves.
CYPHER replan=skip
WITH $metaData.trustgraph IS NULL AS by_hand WHERE by_hand
MATCH (state:TrustgraphState) WHERE COUNT { (:TrustgraphChange) } < state.log_limit
WITH state.log_labels AS ours, state.log_ids AS ids, state.log_statements AS statements, state.log_ratings AS ratings
CALL (ours, statements, ratings) {
  UNWIND [$createdRelationships, $deletedRelationships] + [
    properties IN [$assignedRelationshipProperties, $removedRelationshipProperties] |
    [key IN keys(properties) | properties[key]]
  ] AS lists
  UNWIND lists AS list
  UNWIND list AS changed
  // APOC's functions can read a deleted relationship, and Cypher's own can't.
  WITH CASE WHEN changed IS :: RELATIONSHIP THEN changed ELSE changed['relationship'] END AS edge
  WITH edge, apoc.rel.type(edge) AS type WHERE type IN statements OR type IN ratings OR type = 'TRUST_INF'
  WITH DISTINCT type, id(apoc.rel.startNode(edge)) AS source
  MATCH (node) WHERE id(node) = source
  WITH type, source WHERE ours[0] IN labels(node)
  WITH type, source LIMIT 10001
  RETURN collect(CASE WHEN type IN statements THEN source END) AS speakers,
         collect(CASE WHEN type IN ratings THEN source END) AS raters,
         collect(CASE WHEN type = 'TRUST_INF' THEN source END) AS sources, count(*) AS touched
}
CALL (ours, ids) {
  UNWIND [key IN ids | coalesce($assignedNodeProperties[key], []) + coalesce($removedNodeProperties[key], [])] AS list
  UNWIND list AS changed
  // A deleted node isn't found.
  MATCH (node) WHERE id(node) = id(changed.node)
  WITH node WHERE any(label IN labels(node) WHERE label IN ours)
  WITH DISTINCT node LIMIT 10001
  RETURN collect(id(node)) AS nodes
}
WITH *,
     touched > 10000 OR size(nodes) > 10000
     // A node that loses its label, or an old one that gets it, changes what others' relationships mean.
     OR any(label IN ours WHERE $removedLabels[label] IS NOT NULL OR ($assignedLabels[label] IS NOT NULL
            AND size($assignedLabels[label]) > size([node IN $createdNodes WHERE label IN labels(node)])))
     OR any(key IN keys($assignedNodeProperties) + keys($removedNodeProperties)
            WHERE key IN ['trustgraph_id', 'trustgraph_fingerprint', 'trustgraph_kept']) AS everything,
     any(name IN keys($assignedLabels) + keys($removedLabels) + keys($assignedNodeProperties) WHERE name IN
         ['TrustgraphBanned', 'TrustgraphVetted', 'TrustgraphAnchor', 'TrustgraphWithdrawn', 'trustgraph_banned_at']) AS roles
WHERE everything OR roles OR touched > 0 OR nodes <> []
WITH CASE WHEN everything THEN {everything: true}
          ELSE {statements: speakers, ratings: raters, inferred: sources, nodes: nodes, roles: roles} END AS news
<<include('engine/log/entry')>>
