// Each voucher's sponsor is the one `above` them on their strongest walk. A claim is [that walk's strength, negated;
// the id of the user before; their number], so the least is the sponsor's. Walks tie if they agree to 20 binary places.
CALL (vouchers, backed) {
  UNWIND CASE WHEN $top_k > 0 THEN backed END AS entry
  UNWIND entry[1] AS gift
  WITH entry[0] AS user, gift[0] AS number, vouchers[gift[0]].walk * gift[1] * (1 + 3e-12) AS walk WHERE walk >= 1e-300
  WITH *, 2.0 ^ (floor(log(walk) / log(2)) - 20) AS unit
  WITH user, min([-floor(walk / unit) * unit, vouchers[number].name, number])[2] AS above
  RETURN collect([user, above]) AS claims
}
CALL (vouchers, claims) {
  UNWIND [number IN range(0, size(vouchers) - 1) | [vouchers[number].user, null, number]] + claims AS entry
  WITH entry[0] AS user, max(entry[1]) AS above, max(entry[2]) AS number
  // Sorting rows would charge each the memory of the whole flow, so they are put in place by their numbers.
  WITH collect(number) AS numbers, collect([number, above]) AS rows
  RETURN CASE WHEN numbers = range(0, size(numbers) - 1) THEN rows
              ELSE [number IN range(0, size(rows) - 1) | [row IN rows WHERE row[0] = number][0]] END AS ordered
}
// The `cut` is the support of about the last of five times as many strangers as there are places.
CALL (strangers) {
  UNWIND CASE WHEN 0 < 5 * $top_k < size(strangers) THEN strangers END AS stranger
  RETURN coalesce(percentileDisc(stranger[4], 1 - 5.0 * $top_k / size(strangers)), 0.0) AS cut
}
WITH source, seen, strangers, cut, [voucher IN vouchers | sqrt(voucher.gift)] AS units, [row IN ordered |
  [voucher IN [vouchers[row[0]]] |
    voucher {.name, .room, .friend, number: row[0], above: row[1], rooted: voucher.friend OR row[1] IS NOT NULL}
  ][0]
] AS sponsors

// A voucher's chain leads from a friend down to them. Each round doubles the length that is known.
WITH *, reduce(
  chains = [sponsor IN sponsors | [sponsor.number]], round IN range(0, toInteger(log(size(sponsors) + 1) / log(2))) |
  [chain IN chains | coalesce(chains[sponsors[chain[0]].above] + chain, chain)]
) AS chains
