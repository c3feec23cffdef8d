// Make the one bookkeeping node.
MERGE (state:TrustgraphState {key: 'state'})
ON CREATE SET state.schema_version = $version
