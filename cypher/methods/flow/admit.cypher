// A try at filling the list, from the strangers of at least the weight `least`. It is null if the last try was enough.
WITH source, least, flow, CASE WHEN least IS NULL THEN [] ELSE
  [stranger IN flow.strangers WHERE stranger[1] >= least | {user: stranger[0], stranger: stranger}]
  + [entry IN flow.expanded | {user: entry[0], mass: entry[1]}] END AS wanted

// A `claim` is [a walk's strength, negated; the id of the user before; that user], so the least one is the sponsor's.
CALL (flow, wanted) {
  CALL (flow, wanted) {
    WITH [entry IN wanted | entry.user] AS users WHERE users <> []
    UNWIND flow.vouchers AS row
    WITH users, row[0] AS voucher, row[2] AS walk, row[3] AS edges
    WITH *, toString(voucher.id) AS name
    UNWIND edges AS edge
    WITH * WHERE edge[0] IN users
    WITH edge[0] AS user, name, voucher, walk * edge[1] * (1 + 3e-12) AS walk
    // Walks tie if they agree to 20 binary places.
    WITH *, 2.0 ^ (floor(log(walk) / log(2)) - 20) AS unit
    RETURN user, [-floor(walk / unit) * unit, name, voucher] AS claim, null AS entry
    UNION ALL
    UNWIND wanted AS entry
    RETURN entry.user AS user, null AS claim, entry
  }
  WITH user, min(claim) AS claim, max(entry.mass) AS largest, head(collect(entry.stranger)) AS stranger
  RETURN collect(CASE WHEN largest > 0 THEN {strength: -claim[0], user: user, largest: largest, above: claim[2]} END)
       + collect(CASE WHEN stranger IS NOT NULL THEN {strength: stranger[1], user: user, stranger: stranger + claim[2]} END)
       AS entries
}

// One sort gives the `sponsors`, each before their own sponsor, and the strangers, best first. It isn't in a subquery,
// where Neo4j would charge each row the memory of the whole flow.
UNWIND entries + [share IN flow.shares | {strength: 2.0, user: share[0], largest: share[1], above: source}]
  + {flow: flow} AS entry
WITH source, least, entry, entry.strength AS value, entry.user AS target,
     ceil(1.5 * $top_k * entry.largest * (1 - 1e-9)) AS room
WITH source, least, entry, room ORDER BY CASE WHEN room IS NOT NULL THEN -value ELSE
  <<methods/rank>>
  END DESC, toString(target.id)
WITH source, least, head(collect(entry.flow)) AS flow, collect(entry.stranger) AS ranked, collect(
  CASE WHEN room IS NOT NULL THEN {user: entry.user, above: entry.above, room: CASE WHEN room > 2 THEN room ELSE 2 END} END
) AS sponsors

// Admit each while every sponsor above them has room. `taken` names a sponsor once for each place, and `closed` those
// behind whom somebody was turned away.
WITH source, least, flow, CASE WHEN least IS NULL THEN flow.admitted WHEN $top_k = 0 THEN ranked ELSE reduce(
  list = {admitted: [], taken: [], closed: []}, stranger IN ranked |
  CASE WHEN size(list.admitted) >= $top_k THEN list WHEN stranger[4] IN list.closed THEN list ELSE [
    chain IN [reduce(
      found = [], sponsor IN sponsors |
      CASE WHEN sponsor.user = coalesce(found[-1].above, stranger[4]) THEN found + sponsor ELSE found END
    )] |
    CASE WHEN any(sponsor IN chain WHERE size([user IN list.taken WHERE user = sponsor.user]) >= sponsor.room)
    THEN list {.*, closed: list.closed + stranger[4]}
    ELSE list {.*, admitted: list.admitted + [stranger], taken: list.taken + [sponsor IN chain | sponsor.user]} END
  ][0] END
).admitted END AS admitted
// Somebody who wasn't tried could still get a place, unless the last one went to a weight clearly above theirs.
WITH source, flow {.*, admitted: admitted} AS flow,
     CASE WHEN least > 0 AND coalesce(admitted[$top_k - 1][1], 0) <= least * (1 + 1e-6) THEN 0 END AS least
