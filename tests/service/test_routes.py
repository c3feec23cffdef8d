"""The service's answers are the library's, straight after any edit."""

import json
import random
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

import trustgraph as tg
from tests.conftest import EXAMPLES, USUAL_INTERPRETED_CELLS
from tests.database import frame
from tests.running_service import READ_TOKEN, TOKEN
from trustgraph.compute import kernels
from trustgraph.reports.plain import plain


@pytest.fixture(autouse=True)
def rounding_as_in_the_service(monkeypatch):
    """It interprets small kernels, and a compiled one adds up in another order."""
    monkeypatch.setattr(kernels, "MOST_INTERPRETED_CELLS", USUAL_INTERPRETED_CELLS)


@pytest.fixture
def example(graph, service):
    graph.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
    graph.infer("sparse")
    graph.save_model(tg.Recommender().fit(graph.matrices()))
    service.follow()
    return graph


def close_to(table):
    return [
        {
            name: pytest.approx(value, rel=1e-5, abs=1e-6) if isinstance(value, float) else value
            for name, value in row.items()
        }
        for row in plain(table)
    ]


def assert_verdicts(service, graph, source, targets):
    answers = [{name: row[name] for name in row if name != "evidence"} for row in service.assess(source, *targets)]
    assert answers == close_to(graph.assess([(source, t) for t in targets]).drop(columns="source"))


def assert_list(service, graph, user):
    listed = graph.recommend([user], 30, on_unknown="popular").drop(columns="user")
    assert service.ok("POST", "/v1/recommend", user=user, n=30)["results"] == close_to(listed)


def test_questions_get_the_librarys_answers(service, example):
    for user in ("ann", "nia", "stranger", None):
        assert_verdicts(service, example, user, ["di", "sock", "mal", "nobody", "di"])
        assert_list(service, example, user)
    assert service.assess("ann") == [] and service.assess("ann", 7)[0]["target"] == "7"
    assert service.ok("GET", "/v1/trusted", user="ann")["results"] == close_to(example.snapshot().trusted("ann"))
    why, ours = service.ok("GET", "/v1/explain", source="ann", target="di"), example.explain("ann", "di")
    assert (why["sentence"], why["verdict"], why["paths"][0]["path"]) == (
        ours.sentence,
        ours.verdict,
        ours.paths["path"][0],
    )
    only = service.ok("POST", "/v1/recommend", user="nia", candidates=["Dune", "Alien", "?"], exclude=["Alien"])
    assert [row["item"] for row in only["results"]] == ["Dune", "?"]
    assert service.ok("GET", "/v1/report", user="mal")["objectors"] == plain(example.report("mal").objectors)
    assert service.ok("GET", "/v1/users", containing="AN")["results"] == ["ann"]


def test_an_edit_counts_at_once_and_at_rest_answers_are_the_librarys(service, graph):
    rng, users = random.Random(0), [*map(str, range(12)), "Zoë"]
    rows = [(a, b, -1 if int(b) > 29 else 1) for a, b in (map(str, rng.sample(range(40), 2)) for _ in range(600))]
    graph.load(
        frame(rows),
        frame([(a, f"film {b}", 3 + sign) for a, b, sign in rows[:200]]).set_axis(["user", "item", "rating"], axis=1),
    )
    assert graph.calibrate().calibration.fitted
    graph.save_model(tg.Recommender(factors=4).fit(graph.matrices()))
    service.follow()
    for step in range(24):
        a, b = rng.sample([*users, f"new {step}"], 2) if step else ("Zoe\u0308", "0")
        if step % 6 == 5:
            service.ok("PUT" if step % 12 == 5 else "DELETE", "/v1/bans", user="3")
        elif step % 3 == 1:
            service.ok("PUT", "/v1/ratings", user=a, item=f"film {b}", rating=rng.randrange(6))
        else:
            service.ok("PUT", "/v1/statements", source=a, target=b, weight=rng.choice([2, -1, 0]) if step else 1)
        ours, theirs = service.assess(a, b, "3"), graph.assess([(a, b), (a, "3")]).to_dict("records")
        for found, wanted in zip(ours, theirs, strict=True):
            if any(words in found["reason"] + wanted["reason"] for words in ("is banned", "has said")):
                assert found["reason"] == wanted["reason"]
        if step % 6 != 5:
            assert_list(service, graph, a)
        if step % 2:
            service.follow()
            assert_list(service, graph, a)
            assert_verdicts(service, graph, rng.choice([a, None, "1"]), [a, b, "3", "35"])


def test_vetting_counts_at_once_and_a_reason_comes_as_fields(service, example):
    example.calibrate(["nia"])
    service.follow()
    assert [service.ok("PUT", "/v1/vetted", user="lee")["result"] for _ in range(2)] == ["added", "unchanged"]
    assert service.ok("GET", "/v1/report", user="lee")["established"]
    assert service.assess(None, "bo")[0]["evidence"]["vouchers"]["witnesses"][0] == "lee"
    objectors = service.assess(None, "kit")[0]["evidence"]["objectors"]
    assert objectors == {"count": 1, "say": 1, "witnesses": ["lee"], "latest": None}
    assert service.ok("DELETE", "/v1/vetted", user="lee") == {"result": "removed"}
    assert service.assess(None, "bo")[0]["evidence"]["ground"] == "too_little"


def test_an_items_page(service, example):
    best = service.ok("POST", "/v1/recommend", user="nia", n=2, reasons=True)["results"]
    assert [row["reason"] for row in best] == example.recommend("nia", 2, reasons=True)["reason"].tolist()
    assert service.ask("POST", "/v1/recommend", n=51, reasons=True).status_code == 422
    stars = service.ok("POST", "/v1/stars", READ_TOKEN, items=["Dune", "unrated"], user="nia")["results"]
    assert stars == [*close_to(example.stars("Dune", "nia")), {"item": "unrated", "stars": None, "raters": 0}]
    reviewers, table = (
        service.ok("GET", "/v1/reviewers", READ_TOKEN, item="Dune", user="nia", limit=2),
        example.reviewers("Dune", "nia"),
    )
    assert (reviewers["total"], reviewers["results"]) == (len(table), close_to(table[:2]))
    similar = service.ok("GET", "/v1/similar", READ_TOKEN, item="Dune")["results"]
    assert similar == close_to(example.similar_items("Dune")) != []
    for item in (best[0]["item"], similar[0]["item"]):
        assert service.ok("PUT", "/v1/withdrawn", item=item)["result"] in ("added", "unchanged")
        for user in ("nia", None):
            assert item not in json.dumps(service.ok("POST", "/v1/recommend", user=user, n=30))
    assert similar[0]["item"] not in json.dumps(service.ok("GET", "/v1/similar", item="Dune"))
    assert service.ok("DELETE", "/v1/withdrawn", item=best[0]["item"]) == {"result": "removed"}
    assert service.ask("PUT", "/v1/withdrawn", item="nothing").status_code == 404
    assert [service.ok("PUT", "/v1/events", user="nia", item="Alien")["result"] for _ in "12"] == ["added", "unchanged"]
    service.ok("PUT", "/v1/ratings", user="bo", item="Dune", rating=5)
    assert service.ok("DELETE", "/v1/ratings", user="bo", item="Dune") == {"result": "removed"}
    service.ok("PUT", "/v1/bans", user="fay")
    assert "Dune" in json.dumps(service.ok("POST", "/v1/recommend", user="bo", n=30))
    # The rating that came and went has had bo's factors solved again. At rest they are the fit's, as in the library.
    service.follow()
    for user in ("nia", "bo", None):
        assert_list(service, example, user)


def test_edits_at_once_end_in_memory_as_in_the_database(service, example):
    def edit(weight):
        return service.ok("PUT", "/v1/statements", source="ann", target="eve", weight=weight)

    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(edit, range(1, 17)))) == 16
    assert service.ok("GET", "/v1/trusted", user="ann")["results"] == close_to(example.snapshot().trusted("ann"))
    late = service.ok("PUT", "/v1/statements", source="ann", target="eve", weight=-1, time="2020-01-01")
    assert (late["result"], service.assess("ann", "eve")[0]["verdict"]) == ("older", "trust")
    assert service.ok("DELETE", "/v1/statements", source="ann", target="eve") == {"result": "removed"}
    service.follow()
    assert_verdicts(service, example, "ann", ["eve"])


def test_many_edits_are_stored_in_order_or_not_at_all_and_can_be_sent_again(service, example, database):
    def said(weight, day):
        return {"kind": "statement", "source": "new", "target": "ann", "weight": weight, "time": f"2025-01-0{day}"}

    edits = {
        "added": [said(1, 2), {"kind": "rating", "user": "new", "item": "Dune", "rating": 5, "time": "2025-01-01"}],
        "replaced": [said(-1, 3)],
        "older": [said(2, 1)],
        "removed": [{"kind": "unrate", "user": "bo", "item": "Alien"}],
        "unchanged": [{"kind": "unvet", "user": "bo"}, said(1, 1) | {"target": "new"}],
    }
    more = [{"kind": "event", "user": "new", "item": "Alien"}, {"kind": "withdraw", "item": "Dune"}]
    more += [{"kind": "ban", "user": "bo", "reason": "spam", "by": "mod"}, {"kind": "vet", "user": "new"}]
    batch, before = [*(edit for some in edits.values() for edit in some), *more], database.everything()
    for status, bad in [
        (404, {"kind": "vet", "user": "nobody"}),
        (422, said(1, 1) | {"time": "soon"}),
        (422, {"kind": "hug"}),
    ]:
        answer = service.ask("POST", "/v1/edits", edits=[*batch, bad])
        assert answer.status_code == status and (status == 404 or f"edits.{len(batch)}" in answer.text)
    assert service.ask("POST", "/v1/edits", edits=[said(1, 1)] * 1001).status_code == 422
    assert database.everything() == before

    results = [row["result"] for row in service.ok("POST", "/v1/edits", edits=batch)["results"]]
    assert results == [*(result for result, some in edits.items() for _ in some), *["added"] * 4]
    assert [row["evidence"]["ground"] for row in service.assess("new", "ann", "bo")] == ["own_statement", "banned"]
    assert not any("bo" in pair for pair in database.inferred())
    stored = database.everything()
    assert {row["result"] for row in service.ok("POST", "/v1/edits", edits=batch)["results"]} == {"older", "unchanged"}
    assert database.everything() == stored


def test_history_and_revert(service, example):
    before, since = service.assess("ann", "bo"), datetime.now(UTC).isoformat()
    service.ok("PUT", "/v1/statements", source="ann", target="bo", weight=-1, time="2001-01-01", by="app")
    assert service.ask("POST", "/v1/revert", user="ann").status_code == 422
    for dry_run, verdict in ((True, "avoid"), (False, "trust")):
        back = service.ok("POST", "/v1/revert", user="ann", arrived_since=since, dry_run=dry_run, reason="hacked")
        assert [(row["target"], row["before"]) for row in back["statements"]] == [("bo", -1)]
        assert service.assess("ann", "bo")[0]["verdict"] == verdict
    service.follow()
    assert service.assess("ann", "bo") == before
    latest = service.ok("GET", "/v1/history", user="ann", limit=2)["results"]
    assert [(row["what"], row["state"], row["by"], row["reason"]) for row in latest] == [
        ("distrust", "reverted", "app", None),
        ("revert", None, "service", "hacked"),
    ]


def test_hand_written_cypher_and_a_new_model_follow(service, example, database, model_file):
    database.run("MATCH (a:User {id: 'ann'}) CREATE (a)-[:DISTRUST]->(:User {id: 'by hand'})")
    example.save_model(tg.make_model("popularity").fit(example.matrices()))
    service.follow()
    assert service.assess("ann", "by hand")[0]["verdict"] == "avoid"
    best = service.ok("POST", "/v1/recommend", user="nia")["results"][0]
    service.ok("PUT", "/v1/ratings", user="nia", item=best["item"], rating=1)
    assert best["basis"] == "popularity" and best not in service.ok("POST", "/v1/recommend", user="nia")["results"]
    model_file.write_text("damaged")
    service.follow()
    assert service.ask("POST", "/v1/recommend").status_code == 409 and service.assess("ann", "bo")


def test_forget_reaches_memory_and_the_model(service, example, model_file):
    service.ok("PUT", "/v1/statements", source="mal", target="ann", weight=1)
    assert service.ok("POST", "/v1/forget", user="mal")["node_deleted"]
    assert service.assess("ann", "mal")[0]["reason"] == "There is no user mal."
    assert "mal" not in tg.load_model(model_file).users
    assert service.ask("POST", "/v1/forget", user="mal").status_code == 404


def test_an_id_is_measured_as_it_is_stored(service, example, database):
    grows, shrinks, before = "\u095b" * 501, "e\u0301" * 1000, database.everything()
    for method, path, values in [
        ("PUT", "/v1/statements", {"source": grows, "target": "ann", "weight": 1}),
        ("PUT", "/v1/statements", {"source": "ann", "target": grows, "weight": 1}),
        ("PUT", "/v1/ratings", {"user": "ann", "item": grows, "rating": 1}),
        ("PUT", "/v1/bans", {"user": grows}),
        ("GET", "/v1/trusted", {"user": grows}),
    ]:
        assert service.ask(method, path, **values).status_code == 422, path
    assert database.everything() == before
    service.ok("PUT", "/v1/statements", source=shrinks, target="ann", weight=1)
    assert service.ok("GET", "/v1/explain", source=shrinks, target="bo")["source"] == "é" * 1000


def test_bad_ids_and_extreme_values_spoil_nothing_else(service, example, database):
    bad = ["\u091c\u093c" * 501, "", "a\0b"]
    for id in bad:
        database.write([("ann", id, 1), (id, "bo", -1)])
        database.run(
            "MATCH (u:User {id: $id}) SET u:TrustgraphBanned CREATE (u)-[:RATED {rating: 1}]->(:Item {id: $id})", id=id
        )
    service.follow()
    for sign in (1, -1):
        service.ok("PUT", "/v1/statements", source="cy", target="eve", weight=sign * 1e300)
        service.ok("PUT", "/v1/ratings", user="cy", item="Dune", rating=sign * 1e12)
        service.follow()
        assert_verdicts(service, example, "ann", ["bo", "eve"])
        assert all(service.ok("POST", "/v1/recommend", user=user)["results"] for user in ("cy", "nia"))
    assert all(service.ok("POST", "/v1/forget", user=id)["node_deleted"] for id in bad)


def test_every_route_with_data_needs_a_token_and_each_role_does_only_its_part(service, example, database):
    writer = service.ok("POST", "/v1/tokens", name="app", role="write")["token"]
    before, paths = database.everything(), service.http.get("/openapi.json").json()["paths"]
    routes = [(method.upper(), path, about) for path, methods in paths.items() for method, about in methods.items()]
    for method, path, about in routes:
        if path not in ("/healthz", "/readyz"):
            assert {service.http.request(method, path).status_code, service.ask(method, path, "x").status_code} == {401}
            refused = service.ask(method, path, READ_TOKEN).status_code == 403
            assert refused == (about["tags"] not in (["questions"], ["monitoring"])), path
            if about["tags"] != ["questions"] and path != "/metrics":
                is_an_edit = path in ("/v1/edits", "/v1/statements", "/v1/ratings", "/v1/events", "/v1/feed")
                assert (service.ask(method, path, writer).status_code == 403) != is_an_edit, path
    assert database.everything() == before
    assert TOKEN not in service.log.read_text()


def test_the_read_only_token_learns_no_objectors_name(service, graph):
    rows = [("me", "pal", 1), ("pal", "me", 1), ("pal", "critic", 1), ("critic", "pal", 1), ("critic", "cheat", -1)]
    graph.load(frame([*rows, ("pal", "cheat", 0.1), ("cheat", "me", -1)]))
    service.follow()
    for token in (TOKEN, READ_TOKEN):
        answers = [service.assess(viewer, "cheat", token=token) for viewer in ("me", None)]
        answers.append(service.ok("GET", "/v1/explain", token, source="me", target="cheat"))
        assert ["critic" in json.dumps(answer) for answer in answers] == [token == TOKEN] * 3
        assert ("cheat distrusts me" in answers[0][0]["reason"]) == (token == TOKEN)

    def seen():
        explained = service.ok("GET", "/v1/explain", READ_TOKEN, source="me", target="cheat")
        listed = service.ok("GET", "/v1/trusted", READ_TOKEN, user="me")["results"]
        return service.assess("me", "cheat", token=READ_TOKEN), explained, [r for r in listed if r["user"] != "critic"]

    before = seen()
    service.ok("PUT", "/v1/statements", source="me", target="critic", weight=-1)
    assert seen() == before
    service.follow()
    assert seen() == before and before[0][0]["verdict"] == "avoid" != service.assess("me", "cheat")[0]["verdict"]


def test_bad_requests_get_one_shape_of_error(service, example):
    def post(content):
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        return service.http.post("/v1/assess", content=content, headers=headers)

    assert len(service.assess("ann", *map(str, range(1000)))) == 1000
    for status, answer in [
        (422, service.ask("POST", "/v1/assess", targets=["x"] * 1001)),
        (422, service.ask("POST", "/v1/assess", viewer="ann", targets=["x"])),
        (422, service.ask("PUT", "/v1/statements", source="a", target="b", weight="1")),
        (422, service.ask("PUT", "/v1/statements", source="a", target="b", weight=1, time="2999-01-01")),
        (422, service.ask("GET", "/v1/changes", since="2020-01-01")),
        *(
            (422, post(body))
            for body in ("{", '{"targets": ["\\ud800"]}', '{"targets": ["\\u0000"]}', '{"targets": [NaN]}')
        ),
        (413, post(b" " * (2**20 + 1))),
        (413, post(iter([b" " * 2**19] * 3))),
        (404, service.ask("GET", "/v1/trusted", user="nobody")),
        (404, service.ask("GET", "/v2")),
        (405, service.ask("GET", "/v1/assess")),
    ]:
        assert (answer.status_code, list(answer.json()["error"])) == (status, ["code", "message"]), answer.text


def test_a_client_in_node_makes_a_page_view_from_the_description(service, example):
    if not shutil.which("node"):
        pytest.skip("there is no node on PATH")
    command = [shutil.which("node"), EXAMPLES / "page_view.mjs", service.url, "ann", "di", "mal"]
    view = json.loads(
        subprocess.run(command, env={"TRUSTGRAPH_TOKEN": READ_TOKEN}, capture_output=True, check=True).stdout
    )
    assert view["verdicts"] == service.assess("ann", "di", "mal", token=READ_TOKEN)
    assert [row["item"] for row in view["items"]] == example.recommend("ann")["item"].tolist()


@pytest.mark.parametrize("token", [TOKEN, READ_TOKEN, None])
def test_schemathesis_finds_no_failure_and_no_answer_that_is_not_described(service, example, tmp_path, thorough, token):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    # The lesser tokens only add refusals, which a few requests to each route show.
    phases, examples = ("coverage,fuzzing", 200 if thorough else 10) if thorough or token == TOKEN else ("fuzzing", 2)
    options = f"--seed 1 --max-examples {examples} --phases {phases} --checks {checks}".split()
    options += ["-H", f"Authorization: Bearer {token}"] if token else []
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and re.search(r"Selected: (\d+)/\1\s+Tested: \1", done.stdout), (
        done.stdout[-6000:] + done.stderr
    )
