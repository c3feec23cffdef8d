// How many edges of each type forgetting a user would delete.
<<include('engine/history/forget_our_edges')>>
RETURN type(edge) AS type, count(*) AS removed
