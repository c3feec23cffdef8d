// One sort gives the `sponsors`, who are all that were expanded, each before their own sponsor, and the unopposed
// strangers, best first. It isn't in a subquery, where Neo4j would charge each row the memory of the whole flow.
UNWIND [reading IN flow.seen | {reading: reading}]
  + [share IN shares | {strength: 2.0, user: share[0], largest: share[1], above: source}]
  + [stranger IN flow.reached WHERE stranger.largest > 0 |
     {strength: -stranger.claim[0], user: stranger.user, largest: stranger.largest, above: stranger.claim[2]}]
  + [stranger IN flow.reached WHERE stranger.pro > $min_weight * (1 + 1e-9) AND stranger.con < stranger.pro * (1 - 1e-9) |
     {strength: stranger.pro, user: stranger.user, stranger: stranger}] AS entry
WITH source, entry, entry.strength AS value, entry.user AS target, ceil(1.5 * $top_k * entry.largest * (1 - 1e-9)) AS room
WITH source, entry, room ORDER BY CASE WHEN room IS NOT NULL THEN -value ELSE
  <<methods/rank>>
  END DESC, toString(target.id)
WITH source, collect(entry.reading) AS seen, collect(entry.stranger) AS ranked, collect(
  CASE WHEN room IS NOT NULL THEN {user: entry.user, above: entry.above, room: CASE WHEN room > 2 THEN room ELSE 2 END} END
) AS sponsors

// Admit each while every sponsor above them has room. `taken` names a sponsor once for each place.
WITH source, seen, CASE $top_k WHEN 0 THEN ranked ELSE reduce(
  list = {admitted: [], taken: []}, stranger IN ranked |
  CASE WHEN size(list.admitted) >= $top_k THEN list ELSE [
    chain IN [reduce(
      found = [], sponsor IN sponsors |
      CASE WHEN sponsor.user = coalesce(found[-1].above, stranger.claim[2]) THEN found + sponsor ELSE found END
    )] |
    CASE WHEN any(sponsor IN chain WHERE size([user IN list.taken WHERE user = sponsor.user]) >= sponsor.room)
    THEN list ELSE {admitted: list.admitted + stranger, taken: list.taken + [sponsor IN chain | sponsor.user]} END
  ][0] END
).admitted END AS admitted
WITH source, seen, [stranger IN admitted | [stranger.user, stranger.pro, stranger.hops]] AS candidates,
     [stranger IN admitted | [stranger.user, stranger.con]] AS objections
