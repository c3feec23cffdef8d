// When were inferred trust, verdicts, rings and factions stored, and is each current?
//
// Columns:
//   value       TRUST_INF, verdicts, rings or factions
//   stored_at   when it was last stored or found to be current; null if never
//   current     whether nothing that it rests on has been written since; null if that takes a trigger, and there is none
//   renew       the command that stores it again
<<include('library/parts/freshness')>>
UNWIND stored AS one
RETURN one.value AS value, one.at AS stored_at, one.current AS current, one.renew AS renew
