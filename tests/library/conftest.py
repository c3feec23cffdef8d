import pytest

import trustgraph as tg
from tests.database import Database
from tests.library.answers import Answers
from tests.library.worlds import INTEGER_IDS, ODD_NAMES, REVIEW_NAMES, SIGNED_NAMES, TEXT_IDS, random_world, write

WORLDS = {
    "own names": (lambda: random_world(1, TEXT_IDS, [1, 2, 3, 4, 5]), {}),
    "tiny weights": (lambda: random_world(11, TEXT_IDS, [0.1, 0.3, 0.4, 0.7], unit=1e-12), {}),
    "attached": (lambda: random_world(3, INTEGER_IDS, [-10, -1, 0, 1, 10]), ODD_NAMES),
    "signed": (lambda: random_world(1, TEXT_IDS, [1, 2, 3, 4, 5]), SIGNED_NAMES),
    "reviews": (lambda: random_world(1, TEXT_IDS, [1, 2, 3, 4, 5]), REVIEW_NAMES),
}


@pytest.fixture(scope="module", params=WORLDS)
def world(request, driver):
    """A client of a written world, with the answers for it. Tests only read it."""
    make, names = WORLDS[request.param]
    database, made = Database(driver), make()
    database.empty()
    write(database, made, names)
    with tg.connect(driver=driver) as graph:
        if names:
            graph.attach(**names)
        yield graph, Answers(made)
