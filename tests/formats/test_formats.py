"""What released versions stored. Never change a sample: add one for each new version, and migrate the old."""

import json
import math
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import trustgraph as tg
from trustgraph.changes import kinds
from trustgraph.core.remarks import Signature
from trustgraph.editing import edits
from trustgraph.models.recommender.lists.signals import Inferred
from trustgraph.models.recommender.votes import EDGE_KINDS
from trustgraph.models.storage import read_model, write_model
from trustgraph.server.folder import Folder

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "models-1/answers.json").read_text())


def restore(graph, database, name, edit=str):
    graph.trust("a", "b")  # For the constraints, which a sample in Cypher lacks.
    database.empty()
    database.run(edit((HERE / name).read_text()))


def assert_redone_once(graph, database):
    """Lists that an earlier formula chose."""
    statements, report = database.statements(), graph.refresh(engine="sparse")
    database.assert_right(report.settings)
    assert database.statements() == statements and graph.status().fresh and graph.verify().ok


def on_default_settings(text):
    return text.replace('top_k\\": 2,', 'top_k\\": 20,')


def test_a_graph_of_version_1_opens_with_its_settings_fingerprints_and_marks(graph, database):
    restore(graph, database, "graph-1.cypher")
    status = graph.status()
    assert (status.settings, status.users_changed, status.ratings) == (tg.InferenceSettings("walk", top_k=2), 1, 1)
    report = graph.refresh(scan=False, engine="sparse")
    assert (report.settings, report.upgraded) == (status.settings, False)
    database.assert_right(report.settings)
    assert graph.infer(top_k=20).settings == graph.refresh().settings == tg.InferenceSettings("walk")


def test_a_graph_of_version_1_on_default_settings_moves_to_flow_once_and_says_so(graph, database):
    restore(graph, database, "graph-1.cypher", on_default_settings)
    statements = database.statements()
    assert graph.status().settings.method == "walk" and not graph.status().fresh
    report = graph.refresh(engine="sparse")
    assert report.settings == tg.InferenceSettings() and "`infer --method walk` goes back" in report.lines()[1]
    database.assert_right(report.settings)
    assert database.statements() == statements and not graph.refresh().upgraded
    graph.infer("sparse", method="walk")
    assert graph.refresh().settings.method == "walk"


def test_choosing_walk_before_the_first_refresh_keeps_it(graph, database):
    restore(graph, database, "graph-1.cypher", on_default_settings)
    assert not graph.infer("sparse", method="walk").upgraded
    assert graph.refresh().settings == tg.InferenceSettings("walk")


def test_a_graph_of_version_2_opens_with_its_times_and_fading(graph, database):
    restore(graph, database, "graph-2.cypher")
    status = graph.status()
    assert (status.settings, status.fresh) == (tg.InferenceSettings(half_life=90), False)
    assert_redone_once(graph, database)
    assert graph.matrices().times_of("ratings").tolist() == [1_500_000_000]


def test_a_graph_of_version_2_opens_with_its_calibration_anchors_and_bans(graph, database):
    restore(graph, database, "graph-2-community.cypher")
    view = graph.snapshot()
    assert (view.anchors, view.banned, view.as_of("2020-01-01").banned) == (("ann",), ("mal",), ())
    assert view.calibration.outdated and view.assess([(None, "eve")])["chance"].isna().all()
    assert "earlier release: run `calibrate`" in graph.status().lines()[2]
    again = graph.calibrate()
    assert (again.anchors, again.calibration.precision, graph.status().calibration_outdated) == (("ann",), 0.6, False)
    assert_redone_once(graph, database)


def test_a_calibration_of_version_2_is_set_aside_with_a_word_and_its_anchors_and_the_vetted_stay(graph, database):
    restore(graph, database, "graph-2-calibration-2.cypher")
    [(verdict, chance)] = graph.assess([(None, "eve")])[["verdict", "chance"]].to_numpy()
    assert verdict == "caution" and math.isnan(chance)
    assert "earlier release: run `calibrate`" in graph.status().lines()[2]
    assert (graph.snapshot().vetted, graph.calibrate().anchors) == (("lee",), ("ann",))


def test_a_calibration_of_version_3_opens_with_its_fit_and_introducers_and_a_newer_one_is_refused(graph, database):
    restore(graph, database, "graph-5-calibration-3.cypher")
    stored = graph.cypher("MATCH (u:User {id: 'eve'}) RETURN u.trustgraph_verdict, u.trustgraph_chance").iloc[0]
    assert graph.assess([(None, "eve")])[["verdict", "chance"]].iloc[0].tolist() == pytest.approx(stored.tolist())
    assert [graph.report(user).introducer for user in ("ann", "di", "eve", "fay")] == [True, True, True, False]
    assert graph.audit(user="ann")["action"].tolist() == ["anchor"]
    restore(
        graph, database, "graph-5-calibration-3.cypher", lambda text: text.replace('version\\": 3', 'version\\": 99')
    )
    with pytest.raises(tg.ServerError, match="upgrade trustgraph"):
        graph.status()


def test_a_graph_of_version_2_opens_with_its_notes_of_early_times(graph, database):
    restore(graph, database, "graph-2-early.cypher")
    assert graph.trust("ann", "bo", time="2020-01-01T09:00Z").statements.older == 1
    assert graph.distrust("ann", "cy", time="2019-12-31T23:00Z").statements.older == 1
    assert graph.distrust("ann", "cy", time="2020-01-01T01:00Z").statements.replaced == 1


@pytest.mark.parametrize("name", ["graph-1.cypher", "graph-2.cypher", "graph-2-community.cypher"])
def test_the_first_write_brings_a_graph_to_the_newest_version_whole(graph, database, name):
    restore(graph, database, name, on_default_settings)
    before, status, settings = database.dated_statements(), graph.status(), graph.settings()
    graph.rate("ann", "A new film", 3)
    assert database.run("MATCH (s:TrustgraphState) RETURN s.schema_version, COUNT { (:TrustgraphChanged) }") == [(7, 0)]
    after = graph.status()
    for field in ("settings", "users_changed", "inferred", "anchors", "banned", "calibrated_at", "fresh"):
        assert getattr(after, field) == getattr(status, field), field
    assert (database.dated_statements(), graph.settings()) == (before, settings)
    assert_redone_once(graph, database)

    source, target, weight, _ = before[0]
    since = time.time()
    graph.retract(source, target)
    assert graph.revert(source, arrived_since=since).statements["after"].tolist() == [weight]
    assert database.dated_statements() == before


def test_a_graph_of_version_3_opens_with_its_history_its_forgotten_and_a_half_done_round(graph, database):
    restore(graph, database, "graph-3.cypher")
    assert graph.history("ann")["what"].tolist() == ["trust", "trust", "trust", "distrust", "retract", "revert"]
    assert graph.history("cy")["reason"].dropna().tolist() == ["spam", "appeal"]
    assert graph.distrust("ann", "bo", time="2025-06-01").statements.reverted == 1
    assert graph.trust("ann", "cy", time="2025-01-02").statements.older == 1
    assert graph.trust("gone", "bo", time="2025-01-01").statements.forgotten == 1
    assert "cy" in graph.trusted("ann", as_of="2025-02-01").query("kind == 'direct'")["user"].tolist()
    assert not graph.status().fresh
    assert_redone_once(graph, database)


def test_a_mapping_of_an_earlier_release_opens_and_stays_read_only(graph, database):
    restore(graph, database, "graph-2-attached.cypher")
    mapping = graph.status().mapping
    assert (mapping.trust, mapping.distrust, mapping.integer_user_ids) == ("FOLLOWS", "BLOCKS", True)
    assert (mapping.ref, mapping.verified) == ("trustgraph_ref", "trustgraph_verified")
    graph.refresh()
    assert graph.trusted(1)["user"].tolist() == ["2", "3"] and graph.status().mapping == mapping
    with pytest.raises(tg.InputError, match="attached"):
        graph.trust(1, 3)


def test_a_graph_of_version_4_opens_with_its_mapping_verdicts_log_and_tokens(graph, database):
    restore(graph, database, "graph-4.cypher")
    mapping = graph.status().mapping
    assert (mapping.signed, mapping.where, mapping.writable) == ("SCORED", {"topic": "loans"}, True)
    stored = graph.cypher("MATCH (m:Member) RETURN m.handle AS user, m.trustgraph_verdict AS verdict ORDER BY user")
    assert graph.assess([(None, user) for user in stored["user"]])["verdict"].tolist() == stored["verdict"].tolist()
    assert graph.audit()["action"].tolist()[:4] == ["revoke token", "create token", "create token", "ban"]
    assert graph.tokens().set_index("name")["revoked_at"].isna().to_dict() == {"shop": False, "desk": True}
    assert graph.distrust("ann", "bo", time="2025-06-01").statements.reverted == 1
    graph.refresh()
    assert graph.trusted("ann")["user"].tolist() == ["bo", "cy"] and graph.snapshot().banned == ("mal",)


def test_the_log_of_version_4_follows_a_rename_from_the_first_write_on(graph, database):
    restore(graph, database, "graph-4.cypher")
    graph.vet("cy")
    database.run("MATCH (mal:Member {handle: 'mal'}) SET mal.handle = 'rex'")
    assert graph.audit(user="rex")["reason"].tolist() == ["spam"] and graph.audit(user="mal").empty


def test_a_graph_of_version_5_opens_with_its_aliases_and_all_that_it_knows_replays_by(graph, database):
    restore(graph, database, "graph-5.cypher")
    assert [graph.audit(user=user)["reason"].tolist() for user in ("rex", "mal")] == [["spam"], ["a new one"]]
    assert graph.rate("ann", "Dune", 3, time="2025-01-01").ratings.older == 1
    assert edits.write_edits(graph._store(), [kinds.role("unban", "rex", Signature(), "2025-01-01")])[0] == ["older"]
    assert graph.trust("gone", "ann", time="2025-01-01").statements.forgotten == 1
    graph.trust("gone", "ann")
    assert graph.snapshot().banned == ("gone", "rex")


def test_the_feed_of_a_graph_of_version_5_starts_from_its_stored_verdicts(graph, database):
    restore(graph, database, "graph-5.cypher")
    stored = dict(
        database.run("MATCH (u:User) WHERE u.trustgraph_verdict <> 'unknown' RETURN u.id, u.trustgraph_verdict")
    )
    assert stored and dict(graph.feed()[["user", "after"]].to_numpy().tolist()) == stored
    graph.refresh()
    last = graph.feed()["number"].max()
    graph.undo(graph.audit(user="rex")["id"][0])
    graph.refresh()
    assert graph.feed(last).query("user == 'rex'")["before"].tolist() == ["avoid"]


def test_a_graph_of_version_6_opens_with_its_dealings_strikes_bans_and_feed(graph, database):
    restore(graph, database, "graph-6.cypher")
    complaints = graph.report("sam").complaints[["user", "weight", "ref", "reason", "verified", "struck"]]
    assert complaints.to_numpy().tolist() == [
        ["bo", 3, None, None, False, False],
        ["ann", 5, "17", "came late", True, True],
    ]
    assert graph.snapshot("2025-02-15").state.graph.distrust.sum() == 10
    again = graph.distrust("ann", "sam", 10, ref="17", reason="never arrived", verified=True, time="2025-02-01")
    assert again.statements.older == 1 and graph.undo("10e1b44f3e477770", dry_run=True).objectors == ["ann"]
    graph.trust("gone", "ann")
    assert [graph.data_of(user).banned_until.year for user in ("gone", "zed")] == [2090, 2091]
    graph.refresh()
    assert graph.feed(1798951384936000)["user"].tolist() == ["zed", "gone"]


def test_a_graph_of_version_7_opens_with_its_reviews_labels_names_and_stamps(graph, database):
    restore(graph, database, "graph-7.cypher")
    status = graph.status()
    assert (status.mapping.user_label, status.mapping.via) == (("Trader", "Shop"), ("WROTE", "Review", "ABOUT"))
    assert (status.trust, status.distrust, status.ratings, graph.balance().resolution) == (13, 18, 1, 1)
    assert "ann (Ann Lee)" in graph.trusted_html("bo") and graph.query("freshness")["stored_at"].notna().all()
    graph.refresh()
    assert graph.status().fresh and graph.query("freshness")["current"].tolist()[:2] == [True, True]


def test_the_values_of_a_graph_of_version_6_are_current_from_the_first_refresh_on(graph, database):
    restore(graph, database, "graph-6.cypher")
    assert not graph.query("freshness")["current"].any()
    graph.refresh()
    assert graph.query("freshness")["current"].tolist() == [True, True, False, False]


def test_a_server_folder_of_version_1_keeps_its_login_and_memory(tmp_path):
    shutil.copy(HERE / "server-1.json", tmp_path / "server.json")
    state = Folder(tmp_path).read()
    assert (state.address.uri, state.password, state.chosen_memory_mb) == ("bolt://127.0.0.1:22412", "a sample", 2048)


def assert_answers(model, answers):
    assert model.predict("ann", ["Dune", "Tootsie"]).tolist() == pytest.approx(answers["ratings"], rel=1e-4)
    assert model.recommend("nia", n=3)["score"].tolist() == pytest.approx(answers["scores"], rel=1e-4)


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {"recommender"}))
def test_a_model_of_version_1_gives_the_same_answers(name):
    assert_answers(tg.load_model(HERE / f"models-1/{name}.npz"), ANSWERS[name])


def test_a_recommender_of_version_1_is_fitted_again_on_all_that_it_held_and_says_so(caplog):
    stored = read_model(HERE / "models-1/recommender.npz")
    model = tg.load_model(HERE / "models-1/recommender.npz")
    assert "is fitted again on the ratings and edges that it holds" in caplog.text
    assert (list(model.users), list(model.items), model.seed) == (stored.users, stored.items, stored.seed)
    for old, new in {"history": "history", "seen": "seen", **{kind: f"edges.{kind}" for kind in EDGE_KINDS}}.items():
        assert stored.state[old].nnz and (stored.state[old] != model.state[new]).nnz == 0
    assert model.predict("ann", ["Dune", "Tootsie"]) == pytest.approx(ANSWERS["recommender"]["ratings"], abs=0.2)


def test_a_version_1_blend_with_a_signal_that_is_gone_is_chosen_anew_and_other_settings_stay(tmp_path, caplog):
    stored = read_model(HERE / "models-1/recommender.npz")
    blends = {"list_blend": {"approval": 1.0, "popular": 1.0}, "rating_blend": {"user_bias": 1.0}}
    given = {name: dict.fromkeys(("none", "few", "many"), blend) for name, blend in blends.items()} | {"ridge": 7.0}
    write_model(tmp_path / "model", replace(stored, settings=stored.settings | given))
    assert (given | {"list_blend": None}).items() <= tg.load_model(tmp_path / "model").settings.items()
    assert "list_blend" in caplog.text


def test_a_recommender_of_version_4_gives_the_same_answers():
    model, answers = tg.load_model(HERE / "models-4/recommender.npz"), (HERE / "models-4/answers.json").read_text()
    assert_answers(model, answers := json.loads(answers))
    assert model.stars(["Dune", "Tootsie"], "ann")["stars"].tolist() == pytest.approx(answers["stars"], abs=1e-5)
    assert model.item_factors.loc["Dune"].tolist() == pytest.approx(answers["factors"], abs=1e-5)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_events_are_private_in_a_recommender_of_any_version(version):
    model = tg.load_model(HERE / f"models-{version}/recommender.npz")
    model.add(tg.Matrices.from_frames(events=pd.DataFrame({"user": ["ann"], "item": ["a secret"]})))
    model.fold_in(tg.Matrices.from_frames(edges=pd.DataFrame({"source": ["spy"], "target": ["ann"]})))
    assert "person" not in model.explain("spy", "a secret")["kind"].tolist()
    stored = tg.load_model(HERE / f"models-{version}/recommender.npz").state
    assert stored["lists.events"].nnz == stored["seen"].nnz - stored["history"].nnz


@pytest.mark.parametrize("version", [2, 3])
def test_a_recommender_of_a_later_version_gives_the_same_answers_but_for_one_vote(version, tmp_path, monkeypatch):
    """The samples' scores took that vote from TRUST_INF, which gave objectors away. All else must be as it was."""
    monkeypatch.setattr(Inferred, "circle", lambda _, crowd, users: crowd.edges.inferred[users])
    answers = json.loads((HERE / f"models-{version}/answers.json").read_text())
    tg.load_model(HERE / f"models-{version}/recommender.npz").save(tmp_path / "again")
    for path in (HERE / f"models-{version}/recommender.npz", tmp_path / "again"):
        assert_answers(tg.load_model(path), answers)
