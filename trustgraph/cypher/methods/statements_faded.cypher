// The same as statements.cypher, with each weight faded against the user's newest statement. Parallel edges have the
// newest of their times, and an undated statement is as old as the user's oldest.
CALL (user) {
  CALL (user) {
    MATCH (user)<<trust.out('trust')>>(other:<<User>>) RETURN other, true AS trusts, <<trust.value('trust')>> AS stated, <<trust.time('trust')>> AS time
    UNION ALL
    MATCH (user)<<distrust.out('distrust')>>(other:<<User>>)
    RETURN other, false AS trusts, <<distrust.value('distrust')>> AS stated, <<distrust.time('distrust')>> AS time
  }
  WITH * WHERE other <> user AND NOT <<banned('user')>>
  WITH other, trusts, sum(coalesce(stated, 1.0)) AS weight, max(
    <<include('engine/times/seconds') | indent(4)>>
  ) AS at
  WITH collect([other, trusts, weight, at]) AS rows, max(at) AS newest, min(at) AS oldest
  UNWIND rows AS row
  WITH row, coalesce(newest - coalesce(row[3], oldest), 0) / 86400.0 / $half_life AS halvings
  WITH row[0] AS other, row[1] AS trusts, row[2] * 0.5 ^ CASE WHEN halvings < 100 THEN halvings ELSE 100 END AS weight
  WITH other, CASE WHEN trusts THEN weight END AS pro, trusts,
       CASE WHEN NOT trusts AND NOT <<is_struck('user', 'other')>> THEN weight END AS con,
       NOT <<banned('other')>> AS free
  RETURN collect(CASE WHEN pro > 0 AND free THEN [other, pro] END) AS trusted, toFloat(sum(pro)) AS trust_total,
         collect(CASE WHEN con > 0 THEN [other, con] END) AS distrusted, toFloat(sum(con)) AS distrust_total,
         sum(pro * CASE WHEN free THEN sin(id(other) + 0.5) ELSE 1 END) AS trust_digest,
         sum(con * sin(id(other) + 0.5)) AS distrust_digest, max(CASE WHEN free THEN pro END) AS largest,
         collect(CASE WHEN NOT trusts THEN other END) AS shuns
}
