// How many relationships have the types of one kind, whatever they hold. Neo4j keeps this count, so it costs nothing.
RETURN 0<% for type in link.each_type %> + COUNT { ()-[:<<type>>]->() }<% endfor %> AS links
