// Items' ids are unique, and indexed.
CREATE CONSTRAINT trustgraph_item_id IF NOT EXISTS FOR (item:<<Item>>) REQUIRE item.<<item_id>> IS UNIQUE
