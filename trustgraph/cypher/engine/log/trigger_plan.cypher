// Have the server plan the trigger's text, which APOC would install without a look.
EXPLAIN
<<include('engine/log/trigger')>>
