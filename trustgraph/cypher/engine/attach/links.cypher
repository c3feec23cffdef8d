// What the relationships of one type hold, from users to their targets. `step` binds each as `link`, and `value` and `time` read it.
// $unusable are the nodes whose id can't be used.
MATCH (source:<<User>>)<<step>>(target:<<Node>>)
WITH id(source) IN $unusable OR id(target) IN $unusable AS no_id, $between_users AND source = target AS loop,
     <<value>> AS value, coalesce(<<link.on_topic('link') or 'true'>>, false) AS on_topic,
     CASE WHEN $timed THEN <<time>> END AS time
WITH no_id, loop, on_topic, time, CASE WHEN value IS :: INTEGER | FLOAT THEN value - $neutral ELSE value END AS value
WITH CASE WHEN NOT on_topic THEN 'off_topic' WHEN no_id THEN 'no_id' WHEN loop THEN 'loop'
          WHEN value IS NULL THEN 'absent' WHEN 0 < value <= 1e300 THEN 'positive'
          WHEN -1e300 <= value < 0 THEN 'negative' WHEN value = 0 THEN 'zero' ELSE 'unreadable' END AS holds,
     <<include('engine/times/seconds') | indent(5)>> AS seconds
RETURN holds, count(*) AS links, count(seconds) AS timed
