// Each stranger's `gifts`, as [voucher's number, root of the gift], and each voucher's sponsor.
// A `claim` is [a walk's strength, negated; the id of the user before; their number], so the least is the sponsor's.
CALL (strangers, vouchers) {
  CALL (strangers, vouchers) {
    WITH [voucher IN vouchers WHERE NOT voucher.friend | voucher.user] AS sponsored
    UNWIND range(0, size(vouchers) - 1) AS number
    WITH sponsored, number, vouchers[number] AS voucher
    UNWIND voucher.edges AS edge
    WITH *, voucher.walk * edge[1] * (1 + 3e-12) AS walk, voucher.unit * sqrt(edge[1]) AS root
    // Walks tie if they agree to 20 binary places.
    WITH *, CASE WHEN walk >= 1e-300 AND edge[0] IN sponsored THEN 2.0 ^ (floor(log(walk) / log(2)) - 20) END AS unit
    RETURN edge[0] AS user, CASE WHEN root > 0 THEN [number, root] END AS gift, null AS entry,
           CASE WHEN unit > 0 THEN [-floor(walk / unit) * unit, voucher.name, number] END AS claim
    UNION ALL
    UNWIND [stranger IN strangers | {user: stranger[0], stranger: stranger}]
      + [number IN range(0, size(vouchers) - 1) | {user: vouchers[number].user, number: number}] AS entry
    RETURN entry.user AS user, null AS gift, entry, null AS claim
  }
  WITH user, collect(gift) AS gifts, sum(gift[1]) AS support, min(claim)[2] AS above, max(entry.number) AS number,
       head(collect(entry.stranger)) AS stranger
  WITH *, vouchers[number] AS voucher
  RETURN collect(CASE WHEN stranger IS NOT NULL AND support > 0
                 THEN {stranger: stranger, name: toString(user.<<user_id>>), gifts: gifts, support: support} END)
       + collect(voucher {.name, .room, number: number, above: above, rooted: voucher.friend OR above IS NOT NULL})
       AS entries
}

// One sort gives the `sponsors` by number, and the strangers by support. It isn't in a subquery, where Neo4j would
// charge each row the memory of the whole flow.
UNWIND entries + {seen: seen, strangers: strangers} AS entry
WITH source, entry, entry.support AS value
WITH source, entry,
  <<include('methods/rank') | indent(2)>>
  AS key
ORDER BY entry.number, key DESC
WITH source, head(collect(entry.seen)) AS seen, head(collect(entry.strangers)) AS strangers,
     collect(CASE WHEN key IS NOT NULL THEN entry {.*, key: key} END) AS ranked,
     collect(CASE WHEN entry.number IS NOT NULL THEN entry END) AS sponsors

// A voucher's chain leads from a friend down to them. Each round doubles the length that is known.
WITH source, seen, strangers, ranked, sponsors, reduce(
  chains = [sponsor IN sponsors | [sponsor.number]], round IN range(0, toInteger(log(size(sponsors) + 1) / log(2))) |
  [chain IN chains | coalesce(chains[sponsors[chain[0]].above] + chain, chain)]
) AS chains
