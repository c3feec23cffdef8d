"""Lists for `read` and `write` tokens give no objector away."""

import pytest

import trustgraph as tg
from tests.conftest import EXAMPLES
from tests.database import frame
from tests.running_service import READ_TOKEN

SUSPECTS = "objector", "onlooker"
# The viewers differ only in their suspect, and the suspects only in what they will say of the fan.
TRUST = [("friend", "fan", 1), ("friend", "bo", 1)] + [
    (source, target, 1)
    for suspect in SUSPECTS
    for source, target in ((f"{suspect}'s viewer", "friend"), (f"{suspect}'s viewer", suspect), (suspect, "cy"))
]


@pytest.fixture
def market(graph):
    graph.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
    graph.load(frame(TRUST))
    graph.rate("fan", "Gem", 5)
    return graph


@pytest.mark.parametrize("objects", ["before the fit", "after the fit"])
def test_viewers_who_each_trust_one_suspect_get_the_same_list(service, market, objects):
    def lists():
        asked = {"n": 50, "reasons": True}
        return [service.ok("POST", "/v1/recommend", READ_TOKEN, user=f"{who}'s viewer", **asked) for who in SUSPECTS]

    def train():
        market.infer("sparse")
        market.save_model(tg.Recommender().fit(market.matrices()))
        service.follow()

    if objects == "after the fit":
        train()
    service.ok("PUT", "/v1/statements", source="objector", target="fan", weight=-1)
    if objects == "before the fit":
        train()
    market.refresh(engine="sparse")
    service.follow()
    first, second = lists()
    assert first == second
    [gem] = (row for row in first["results"] if row["item"] == "Gem")
    assert "Someone whom a friend of yours trusts has liked it." in gem["reason"]

    for suspect in SUSPECTS:
        service.ok("PUT", "/v1/statements", source=f"{suspect}'s viewer", target=suspect, weight=-1)
    at_once = lists()
    market.refresh(engine="sparse")
    service.follow()
    at_rest = lists()
    assert at_once[0] == at_once[1] != first and at_rest[0] == at_rest[1]


def test_a_model_that_has_learned_from_distrust_lists_only_for_moderators(service, market):
    writer = service.ok("POST", "/v1/tokens", name="shop", role="write")["token"]
    market.save_model(tg.make_model("mftd").fit(market.matrices()))
    service.follow()
    assert service.ok("POST", "/v1/recommend", user="ann")["results"]
    for token in (READ_TOKEN, writer):
        refusal = service.ask("POST", "/v1/recommend", token, user="ann")
        assert refusal.status_code == 409 and "trustgraph train" in refusal.json()["error"]["message"]
    market.save_model(tg.make_model("trustsvd").fit(market.matrices()))
    service.follow()
    assert service.ok("POST", "/v1/recommend", READ_TOKEN, user="ann")["results"]
