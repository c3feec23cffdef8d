  // The end of the search back that turn.cypher began.
  RETURN collect([target, 1.0 * (budget - back.best / 8) / budget * unit]) AS objections, collect(back.seen) AS back_seen
}
WITH source, candidates, objections, reduce(seen = search.seen, more IN back_seen | seen + more) AS seen
