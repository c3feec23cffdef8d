// A shortest chain of trust between two users that passes none of the $avoided nodes, nor, unless $despite_bans, a ban.
MATCH (me:<<User>> {<<user_id>>: $source})
MATCH (other:<<User>> {<<user_id>>: $target}) WHERE other <> me
<<include('library/parts/chain', may_pass='($despite_bans OR NOT ' ~ banned('step') ~ ') AND NOT id(step) IN $avoided')>>
RETURN chain
