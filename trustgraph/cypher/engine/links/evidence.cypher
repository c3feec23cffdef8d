// More columns: 1 for a ref and 2 for being verified, if they are `marked`, and the texts, if they are `worded`.
<% if marked %>
, collect(toInteger(<<link.ref('link')>> <> '') + 2 * toInteger(<<link.verified('link')>>)) AS marks
<% endif %>
<% if worded %>
, collect(<<link.ref('link')>>) AS refs, collect(<<link.reason('link')>>) AS reasons
<% endif %>
