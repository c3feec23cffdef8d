// Fill the places, one by one. Five times as many strangers as places are nearly always enough; if one who wasn't
// tried could still have won, all are tried. `[name IN [value] | …][0]` gives a value a name.
// `taken` has a sponsor's number once for each place, and `full` those whom the last place has filled.
WITH source, seen, CASE WHEN $top_k = 0 THEN strangers ELSE reduce(tried = null, most IN [5 * $top_k, size(ranked)] |
  CASE WHEN tried IS NOT NULL AND (size(ranked) <= 5 * $top_k
    OR size(tried.admitted) = $top_k AND tried.last > ranked[5 * $top_k].key) THEN tried
  ELSE reduce(
    list = {admitted: [], taken: [], waiting: ranked[..most], full: [one IN sponsors WHERE NOT one.rooted | one.number]},
    place IN range(1, size(ranked[..$top_k])) |

    // Gifts from behind a full sponsor count no more.
    [waiting IN [CASE WHEN list.full = [] THEN list.waiting ELSE [
      one IN [one IN list.waiting | one {.*, gifts: [
        gift IN one.gifts WHERE none(sponsor IN chains[gift[0]] WHERE sponsor IN list.full)
      ]}] WHERE one.gifts <> [] |
      [value IN [reduce(sum = 0.0, gift IN one.gifts | sum + gift[1])] | one {.*, key:
        <<include('methods/rank') | indent(8)>>
      }][0]
    ] END] | CASE WHEN waiting = [] THEN list {.*, waiting: [], full: []} ELSE

    [best IN [reduce(best = waiting[0], one IN waiting |
      CASE WHEN one.key > best.key OR one.key = best.key AND one.name < best.name THEN one ELSE best END
    )] |

    // The place is charged down the branches that give most, until a sponsor's own gift is as large as any branch.
    [path IN [reduce(path = [], depth IN range(0, reduce(
      longest = 0, gift IN best.gifts | CASE WHEN size(chains[gift[0]]) > longest THEN size(chains[gift[0]]) ELSE longest END
    ) - 1) | CASE WHEN size(path) < depth THEN path ELSE
      [below IN [[gift IN best.gifts WHERE chains[gift[0]][..depth] = path | [coalesce(chains[gift[0]][depth], -1), gift[1]]]] |
      [branches IN [[
        next IN reduce(found = [], gift IN below | CASE WHEN gift[0] IN found THEN found ELSE found + gift[0] END) |
        {next: next, given: reduce(sum = 0.0, gift IN below | CASE gift[0] WHEN next THEN sum + gift[1] ELSE sum END)}
      ]] |
      [largest IN [reduce(top = 0.0, one IN branches | CASE WHEN one.given > top THEN one.given ELSE top END)] |
      [chosen IN [reduce(first = null, one IN [one IN branches WHERE one.given >= largest * (1 - 1e-9) | one.next] |
        CASE WHEN first IS NULL OR one < 0 OR first >= 0 AND sponsors[one].name < sponsors[first].name THEN one ELSE first END
      )] | CASE WHEN chosen >= 0 THEN path + chosen ELSE path END][0]][0]][0]][0]
    END)] | {
      admitted: list.admitted + [best.stranger], last: best.key, taken: list.taken + path,
      waiting: [one IN waiting WHERE one.name <> best.name],
      full: [sponsor IN path WHERE size([one IN list.taken WHERE one = sponsor]) + 1 >= sponsors[sponsor].room]
    }][0]][0] END][0]
  ) END
).admitted END AS admitted

// What every method hands on.
WITH source, seen, [stranger IN admitted | [stranger[0], stranger[1], stranger[3]]] AS candidates,
     [stranger IN admitted | [stranger[0], stranger[2]]] AS objections
