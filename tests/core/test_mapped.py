import os
import pickle

import numpy as np
import pytest

from trustgraph.compute.growing import RowStore
from trustgraph.compute.mapped import read_mapped, write_mapped


@pytest.fixture
def saved(tmp_path):
    shared, given = np.arange(5.0), object()
    rows = RowStore.of(np.array([0, 2, 2, 4]), np.array([7, 8, 9, 10], np.int32), np.array([True, False, True, True]))
    value = [shared, shared, np.arange(6).reshape(2, 3).T, np.empty(0), rows, given, 0.5]
    with (path := tmp_path / "arrays").open("wb") as file:
        return path, write_mapped(file, value, {"given": given})


def test_it_reads_back_and_rows_grow_in_place_while_the_file_stays(saved):
    before = saved[0].read_bytes()
    one, same, turned, empty, rows, given, number = read_mapped(*saved, [], {"given": "again"})
    assert one is same and (one.tolist(), turned.tolist()) == ([0, 1, 2, 3, 4], [[0, 3], [1, 4], [2, 5]])
    assert (len(empty), given, number) == (0, "again", 0.5)
    later = rows.replaced(np.array([1]), np.array([2]), np.array([1, 2]), np.array([False, False]))
    assert later.take(np.arange(3))[1].tolist() == [7, 8, 1, 2, 9, 10]
    assert np.shares_memory(later.arrays[1], rows.arrays[1]) and saved[0].read_bytes() == before


def test_no_damage_changes_a_value(saved):
    def read():
        found = read_mapped(path, outline, [], {"given": None})
        return found and [values.tolist() for values in (*found[:4], *found[4].arrays)]

    path, outline = saved
    whole, wanted = path.read_bytes(), read()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert read() in (None, wanted)
    path.unlink()
    assert wanted and read() is None


def test_an_outline_can_call_nothing_that_isnt_listed(saved, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    assert read_mapped(saved[0], pickle.dumps(MakesAFolder()), [], {}) is None
    assert not (tmp_path / "made").exists()
