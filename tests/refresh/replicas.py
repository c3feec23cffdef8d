import pandas as pd

import trustgraph as tg


def assert_as_a_fresh_read(graph, lists=True):
    followed = graph._runtime.follower.current(lists).replica
    fresh = tg.connect(driver=graph._connection.gateway._driver)._runtime.follower.scan(lists).replica
    for kind in ("user", "item")[: 1 + lists]:
        ours, theirs = followed.whole.nodes[kind], fresh.whole.nodes[kind]
        assert (ours.index, ours.numbers.tolist()) == (theirs.index, theirs.numbers.tolist())
    for part in ("weights", "times"):
        for kind, matrix in getattr(fresh.whole, part).items():
            assert (getattr(followed.whole, part)[kind] != matrix).nnz == 0, (part, kind)
    for kind in fresh.whole.notes:
        tables = (pd.DataFrame(vars(replica.whole.notes[kind])).astype(str) for replica in (followed, fresh))
        assert len({tuple(sorted(map(str, table.to_numpy().tolist()))) for table in tables}) == 1, kind
    assert followed.roles.by_ids(*fresh.whole.nodes.values()) == fresh.roles.by_ids(*fresh.whole.nodes.values())
