// Fill the places, one by one. The strangers above the cut are mostly enough. If one who wasn't tried could still have
// won, more are tried, and at last all. `[name IN [value] | …][0]` gives a value a name.
// `taken` has a sponsor's number once for each place, and `full` those whom the last place has filled.
WITH source, seen, CASE WHEN $top_k = 0 THEN strangers ELSE reduce(tried = null, attempt IN [1, 2, 3] |
  CASE WHEN tried IS NOT NULL AND (tried.least = 0 OR tried.last > tried.least * (1 + 1e-7) AND (
    size(tried.admitted) = $top_k
    OR all(one IN sponsors WHERE NOT one.friend OR size([at IN tried.taken WHERE at = one.number]) >= one.room)
  )) THEN tried
  ELSE [least IN [CASE WHEN attempt = 1 THEN cut * (1 - 1e-6)
                       WHEN attempt = 2 AND size(tried.admitted) = $top_k THEN 0.8 * tried.last ELSE 0.0 END] | reduce(
    list = {least: least, admitted: [], taken: [], full: [one IN sponsors WHERE NOT one.rooted | one.number], waiting: [
      stranger IN strangers WHERE stranger[4] > least | [value IN [stranger[4]] | {
        stranger: stranger, name: toString(stranger[0].<<user_id>>), support: value,
        gifts: [gift IN stranger[5] WHERE units[gift[0]] > 0 | [gift[0], units[gift[0]] * sqrt(gift[1])]], key:
        <<include('methods/rank') | indent(8)>>
      }][0]
    ]},
    place IN range(1, size(strangers[..$top_k])) |

    // Gifts from behind a full sponsor count no more.
    [waiting IN [CASE WHEN list.full = [] THEN list.waiting ELSE [
      behind IN [[number IN range(0, size(chains) - 1) WHERE any(sponsor IN chains[number] WHERE sponsor IN list.full)]] |
      [one IN [one IN list.waiting | CASE WHEN none(gift IN one.gifts WHERE gift[0] IN behind) THEN one ELSE
        [gifts IN [[gift IN one.gifts WHERE NOT gift[0] IN behind]] |
        [value IN [reduce(sum = 0.0, gift IN gifts | sum + gift[1])] | one {.*, gifts: gifts, support: value, key:
          <<include('methods/rank') | indent(10)>>
        }][0]][0] END] WHERE one.support > 0]
    ][0] END] | CASE WHEN waiting = [] THEN list {.*, waiting: [], full: []} ELSE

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
      least: least, admitted: list.admitted + [best.stranger], last: best.support, taken: list.taken + path,
      waiting: [one IN waiting WHERE one.name <> best.name],
      full: [sponsor IN path WHERE size([one IN list.taken WHERE one = sponsor]) + 1 >= sponsors[sponsor].room]
    }][0]][0] END][0]
  )][0] END
).admitted END AS admitted

// What every method hands on. Aggregating lets go of the flow, whose memory each row of a later sort would be charged.
WITH source, head(collect(seen)) AS seen,
     head(collect([stranger IN admitted | [stranger[0], stranger[1], stranger[3]]])) AS candidates,
     head(collect([stranger IN admitted | [stranger[0], stranger[2]]])) AS objections
