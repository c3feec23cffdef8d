import numpy as np
import pytest

from benchmarks import synthetic
from trustgraph.files import read_rows
from trustgraph.schema.matrices import Matrices


def test_scale_1_has_the_papers_counts():
    assert list(synthetic.counts(1).values()) == [119_867, 676_436, 12_328_927, 452_123, 92_417]


@pytest.mark.parametrize(
    ("scale", "expected"), [(0.001, (120, 676, 12_329, 452, 92)), (0.01, (1199, 6764, 123_289, 4521, 924))]
)
def test_the_files_load_with_exactly_the_stated_counts(tmp_path, scale, expected):
    data = Matrices.from_rows(read_rows(**synthetic.write(tmp_path / "new", scale)))
    assert (len(data.users), len(data.items), data.ratings.nnz, data.trust.nnz, data.distrust.nnz) == expected
    assert set(data.ratings.data) == {1, 2, 3, 4, 5}


def test_degrees_have_heavy_tails():
    edges, ratings = synthetic.generate(0.02)
    for ids in (edges["source"], edges["target"], ratings["user"], ratings["item"]):
        degrees = np.sort(np.bincount(ids))
        assert degrees[-len(degrees) // 10 :].sum() > 0.4 * degrees.sum()


def test_the_seed_decides_the_data():
    assert synthetic.generate(0.001, seed=1) == synthetic.generate(0.001, seed=1) != synthetic.generate(0.001, seed=2)


@pytest.mark.parametrize("scale", [0, 1.5, float("nan")])
def test_a_scale_out_of_range_is_refused(scale):
    with pytest.raises(ValueError, match="scale must be"):
        synthetic.generate(scale)
