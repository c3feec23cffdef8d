// A graph of schema version 2 with a vetted user, and a calibration of version 2 from a larger graph.
CREATE (ann:User:TrustgraphAnchor {id: "ann"})
CREATE (di:User {id: "di"})
CREATE (eve:User {id: "eve", trustgraph_chance: 0.9328493201880732, trustgraph_verdict: "caution"})
CREATE (lee:User:TrustgraphVetted {id: "lee"})
CREATE (state:TrustgraphState {calibration: "{\"scale\": 283.08930187220346, \"cap\": 2.0, \"personal\": {\"base\": 1.6754915966046742, \"standing\": 0.07446813551659692, \"community for\": 0.13931285445984062, \"community against\": 0.0, \"community lately for\": 0.09425722442234348, \"community lately against\": -0.5236890094092707, \"friends for\": 0.11608489097740687, \"friends against\": -0.2527582977924261, \"circle for\": 0.06617414593598363, \"circle against\": -0.16824041795320438, \"near lately for\": 0.07438389455858446, \"near lately against\": 0.0, \"alike for\": 0.3066964760608395, \"alike against\": -0.7045418620372675, \"distrusts the viewer\": 0.0}, \"community\": {\"base\": 1.691044980541675, \"standing\": 0.14679177770738586, \"community for\": 0.0, \"community against\": -0.06061975228662795, \"community lately for\": 0.3532375966872666, \"community lately against\": -0.7071642504049639}, \"avoid_at\": 0.7, \"precision\": 0.6, \"statements\": 1719, \"split\": \"time\", \"time\": 1798873853.99693, \"named_anchors\": true, \"outdated\": false, \"version\": 2}", constrained: true, key: "state", schema_version: 2})
CREATE (ann)-[:TRUST {weight: 3.0}]->(di)
CREATE (di)-[:TRUST {weight: 2.0}]->(eve)
CREATE (lee)-[:DISTRUST {weight: 1.0}]->(eve)
