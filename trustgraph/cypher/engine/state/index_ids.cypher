// Index an attached graph's ids. Where its owner has done so, this does nothing.
CREATE INDEX $name IF NOT EXISTS FOR (node:<<label>>) ON (node.<<node_id>>)
