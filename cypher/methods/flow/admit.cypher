// Everyone who was expanded, with their own sponsor and their room. Each stands before their own sponsor.
CALL (flow, shares, source) {
  WITH COLLECT {
    UNWIND flow.reached AS stranger
    WITH stranger WHERE stranger.largest > 0
    RETURN [stranger.user, stranger.largest, stranger.claim[2]] ORDER BY stranger.claim[0] DESC
  } + [share IN shares | share + source] AS entries
  UNWIND entries AS entry
  WITH entry, ceil(1.5 * $top_k * entry[1] * (1 - 1e-9)) AS room
  RETURN collect({user: entry[0], above: entry[2], room: CASE WHEN room > 2 THEN room ELSE 2 END}) AS sponsors
}

// The unopposed strangers, best first.
CALL (flow) {
  UNWIND flow.reached AS stranger
  WITH stranger, stranger.user AS target, stranger.pro AS value
  WHERE value > $min_weight * (1 + 1e-9) AND stranger.con < value * (1 - 1e-9)
  WITH stranger ORDER BY
    <<methods/rank>>
    DESC, toString(target.id)
  RETURN collect(stranger) AS ranked
}

// Admit each while every sponsor above them has room. `taken` names a sponsor once for each place.
WITH source, flow.seen AS seen, CASE $top_k WHEN 0 THEN ranked ELSE reduce(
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
