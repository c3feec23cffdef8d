import pytest

from benchmarks import datasets
from trustgraph.core.errors import InputError
from trustgraph.files import read_rows

# Statement rows, self-loops, rating rows and repeated ratings.
COUNTS = {
    "filmtrust": (1_853, 0, 35_497, 3),
    "ciaodvd": (40_133, 0, 72_665, 320),
    "epinions-665k": (487_183, 181, 664_824, 0),
    "epinions-core": (117_885 + 7_036, 87, 422_145, 0),
    "epinions-signed": (717_667 + 123_705, 573, 0, 0),
    "bitcoin-otc": (32_029 + 3_563, 0, 0, 0),
    "nostr": (215_121 + 1_792, 0, 0, 0),
}


@pytest.mark.parametrize("name", datasets.NAMES)
def test_every_row_is_accounted_for(data_folder, name):
    rows = read_rows(**datasets.files(name))
    counts = rows.counts
    assert (counts.statement_rows, counts.self_loops, counts.rating_rows, counts.repeated_ratings) == COUNTS[name]
    assert len(rows.statements) == counts.statement_rows - counts.self_loops
    assert (0 if rows.ratings is None else len(rows.ratings)) == counts.rating_rows - counts.repeated_ratings
    if name in (without_ratings := {"filmtrust": 134, "epinions-665k": 9_126}):
        assert len(rows.users) - rows.ratings["user"].nunique() == without_ratings[name]
    if name in (users := {"epinions-core": 1_598, "epinions-signed": 131_828}):
        assert len(rows.users) == users[name]
    if name == "bitcoin-otc":
        assert (rows.statements["weight"] < 0).sum() == 3_563
    if name == "epinions-core":
        assert rows.ratings["rating"].max() == 5


def test_six_columns_ask_for_the_option(data_folder):
    with pytest.raises(InputError, match=r"6 columns.*--rating-columns"):
        read_rows(ratings=data_folder / "ciaodvd/movie-ratings.txt")
