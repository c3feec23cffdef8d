"""Each command that the app lists is run, one after another on one graph, and what it did is checked."""

import json
from pathlib import Path

from typer.main import get_command

from tests.conftest import EXAMPLES
from trustgraph.cli.app import app_for

FILES = ("--edges", EXAMPLES / "edges.csv", "--ratings", EXAMPLES / "ratings.csv")
THEIRS = """CREATE (ann:User {id: 'ann', email: 'ann@example.org'}), (:User {id: 'loner'}), (:User {id: 7}),
    (:User {name: 'no id'}), (ann)-[:RECOMMENDED {text: 'yes'}]->(:Item {id: 'Dune', price: 3}),
    (ann)-[:OWNS {since: 2020}]->(firm:Firm {id: 'bo'}),
    (firm)-[:TRUST {weight: 'total'}]->(ann), (ann)-[:TRUST]->(firm), (firm)-[:TRUST_INF]->(firm),
    (ann)-[:RECOMMENDED]->(firm), (ann)-[:RATED {rating: 'good'}]->(firm)"""


def prints(*path, value):
    def check(printed, database):
        for key in path:
            printed = printed[key]
        assert printed == value

    return check


def lists(column, *first):
    """The printed table's column starts with these."""

    def check(printed, database):
        assert [row[column] for row in printed[: len(first)]] == list(first)

    return check


def says(key, words):
    def check(printed, database):
        assert words in printed[key]

    return check


def stores(query, *values):
    def check(printed, database):
        assert sorted(value for (value,) in database.run(query)) == list(values)

    return check


def writes(file, words):
    def check(printed, database):
        assert words in Path(file).read_text()

    return check


def stores_the_verdicts(printed, database):
    stored = database.run("MATCH (user) WHERE user.trustgraph_standing > 0 RETURN user.id, user.trustgraph_verdict")
    assert dict(stored) == {row["user"]: row["verdict"] for row in printed if row["standing"] > 0}


def stores_what_it_lists(query, *columns):
    def check(printed, database):
        rows = {tuple(row[column] for column in columns) for row in printed}
        assert set(database.run(query)) == {row for row in rows if None not in row}

    return check


def predicts_the_stored_score(printed, database):
    [(score,)] = database.run("MATCH ({id: 'ann'})-[r:RECOMMENDED]->(:Item {id: 'Alien'}) RETURN r.score")
    assert abs(printed[1]["rating"] - score) < 1e-6


def said(source, target):
    return f"MATCH (:User {{id: '{source}'}})-[r:TRUST|DISTRUST]->(:User {{id: '{target}'}}) RETURN [type(r), r.weight]"


def rating(user, item):
    return f"MATCH (:User {{id: '{user}'}})-[r:RATED]->(:Item {{id: '{item}'}}) RETURN r.rating"


def labelled(label):
    return f"MATCH (node:Trustgraph{label}) RETURN node.id"


STATEMENTS = "MATCH (:User)-[r:TRUST|DISTRUST]->(:User) RETURN count(r)"
MOST_INFERRED = "MATCH (user:User)-[r:TRUST_INF]->() WITH user, count(r) AS edges RETURN max(edges)"
INFERRED = "MATCH (:User)-[r:TRUST_INF]->(:User) RETURN count(r)"
FACTIONS = "MATCH (user:User) WHERE user.trustgraph_faction IS NOT NULL RETURN user.id, user.trustgraph_faction"
LISTS = "MATCH (user)-[r:RECOMMENDED]->(item) WHERE r.score IS NOT NULL RETURN user.id, item.id"
STRUCK = "MATCH (author)-[:TRUSTGRAPH_STRUCK]->() RETURN author.id"
LAST_ENTRY = "MATCH (entry:TrustgraphAction) RETURN entry.id ORDER BY entry.at DESC LIMIT 1"
IS_ATTACHED = "MATCH (state:TrustgraphState) RETURN state.mapping IS NOT NULL"
# A command line, and its checks.
STEPS = [
    (("run", *FILES, "--add"), stores(STATEMENTS, 34), stores(rating("bo", "Alien"), 5)),
    (("similar", "Dune"), lists("item", "Arrival")),
    (("evaluate", *FILES), prints("split", value="random"), prints("table", 0, "measure", value="RMSE")),
    (("trust", "bo", "jo"), stores(said("bo", "jo"), ["TRUST", 1])),
    (("load", *FILES, "--sync"), stores(said("bo", "jo")), stores(STATEMENTS, 34)),
    (("infer", "--engine", "cypher", "--top-k", 3), stores(MOST_INFERRED, 3), stores(INFERRED, 35)),
    (("infer", "--engine", "sparse", "--paper"), prints("settings", "method", value="walk"), stores(INFERRED, 36)),
    (("trust", "ann", "fay", 0.5), stores(said("ann", "fay"), ["TRUST", 0.5])),
    (("distrust", "ann", "hal"), stores(said("ann", "hal"), ["DISTRUST", 1])),
    (("distrust", "ann", "eve"), stores(said("ann", "eve"), ["DISTRUST", 1])),
    (("retract", "ann", "eve"), stores(said("ann", "eve"))),
    (("rate", "ann", "Dune", -2), stores(rating("ann", "Dune"), -2)),
    (("refresh",), stores("MATCH ({id: 'ann'})-[:TRUST_INF]->(user) RETURN user.id", "di", "gus", "sock")),
    (("verify", "--repair"), prints("ok", value=True), prints("sources_checked", value=14)),
    (("status", "--check"), prints("fresh", value=True), prints("ratings", value=63)),
    (
        ("trusted", "ann", "--html", "circle.html"),
        lists("user", "bo", "cy", "fay", "di"),
        writes("circle.html", "sock"),
    ),
    (("explain", "ann", "eve", "--html", "why.html"), prints("status", value="opposed"), writes("why.html", "cy")),
    (("score", "ann", "eve", "sock"), lists("status", "opposed", "inferred")),
    (("assess", "ann", "eve", "nobody"), lists("verdict", "caution", "unknown")),
    (("assess", "--community", "mal", "--as-of", "2020-01-01"), lists("verdict", "avoid"), lists("view", "community")),
    (
        ("calibrate", "--anchor", "ann", "--html", "fit.html"),
        stores(labelled("Anchor"), "ann"),
        writes("fit.html", "too few statements"),
    ),
    (("standing", "--write"), lists("user", "ann"), stores_the_verdicts),
    (("report", "mal", "--html", "mal.html"), prints("vouchers", 0, "user", value="bo"), writes("mal.html", "gus")),
    (("changes", "--since", "2020-01-01", "--limit", 2), lists("user", "fay", "gus")),
    (("factions", "--write"), lists("faction", None), stores_what_it_lists(FACTIONS, "user", "faction")),
    (("balance",), prints("hostile_ties", value=9), prints("triangles", value=[3, 3, 0, 0])),
    (("compare", "ann", "--top-k", 1), prints("user", value="ann")),
    (("gephi", "near.graphml", "--user", "mal"), writes("near.graphml", "sock")),
    (("query", "witnesses", "user=ann", "other=mal"), lists("witness", "ann", "gus", "jo", "nia", "bo")),
    (("what-if", "--ban", "mal"), prints("moves", 0, "through", value=["mal is banned"]), stores(labelled("Banned"))),
    (("strike", "cy", "eve", "--dry-run"), prints("objectors", value=["cy"]), stores(STRUCK)),
    (("clear", "eve"), prints("objectors", value=["cy"]), stores(STRUCK, "cy")),
    (("undo", LAST_ENTRY), prints("users", value=["eve"]), stores(STRUCK)),
    (("feed", "--everyone"), lists("user", "ann", "bo")),
    (("history", "ann", "--own-data"), prints("banned", value=False)),
    (("ban", "mal", "sock", "--until", "2090-01-01"), stores(labelled("Banned"), "mal", "sock")),
    (("unban", "sock"), stores(labelled("Banned"), "mal")),
    (("cases",), lists("kind", "ring"), prints(0, "kind", value="ring")),
    (("rings",), lists("user", "fay", "gus", "hal")),
    (("audit", "sock"), lists("action", "unban", "ban")),
    (("vet", "nia", "lee"), stores(labelled("Vetted"), "lee", "nia")),
    (("unvet", "nia"), stores(labelled("Vetted"), "lee")),
    (("create-token", "app", "--role", "read"), says("token", "tg_")),
    (("tokens",), lists("name", "app"), lists("role", "read"), lists("revoked_at", None)),
    (("revoke-token", "app"), stores("MATCH (token:TrustgraphToken) RETURN token.revoked_at IS NOT NULL", True)),
    (("history", "sock"), lists("source", "hal", "mal", "sock"), prints(-1, "what", value="unban")),
    (("revert", "ann", "--since", "2020-01-01"), stores(said("ann", "fay")), stores(said("ann", "bo"), ["TRUST", 3])),
    (("trigger",), prints("trigger", value=True)),
    (("cypher", "RETURN $a AS a", "a=1"), lists("a", "1")),
    (("query",), lists("name", "circle_likes")),
    (("query", "trusted", "user=ann"), lists("user", "bo", "cy", "di")),
    (("query", "trusted", "user=ann", "--cypher"), says("cypher", "Whom does this user trust")),
    (("inference-query", "nia"), says("cypher", "nia")),
    (
        ("export", "--edges", "out.csv", "--graphml", "out.graphml"),
        writes("out.csv", '"ann","bo",3'),
        writes("out.graphml", "Dune"),
    ),
    (
        ("train", "--model", "MRW-RF", "--set", "inferred=false"),
        prints("model", value="mrwrf"),
        prints("settings", "inferred", value=False),
    ),
    (("recommend", "--write"), lists("user", "ann"), stores_what_it_lists(LISTS, "user", "item")),
    (("predict", "ann", "Dune", "Alien"), lists("item", "Dune", "Alien"), predicts_the_stored_score),
    (("unrate", "bo", "Alien"), stores(rating("bo", "Alien")), stores(rating("bo", "Arrival"), 5)),
    (("interact", "bo", "Dune"), stores("MATCH (a)-[:INTERACTED]->(b) RETURN [a.id, b.id]", ["bo", "Dune"])),
    (("withdraw", "Solaris", "Alien"), stores(labelled("Withdrawn"), "Alien", "Solaris")),
    (("reinstate", "Solaris"), stores(labelled("Withdrawn"), "Alien")),
    (("forget", "ann"), stores(said("ann", "bo")), stores(said("di", "ann")), stores(rating("ann", "Dune"))),
    (("attach",), stores(IS_ATTACHED, True), prints("mapping", "writable", value=False)),
    (("detach",), stores(IS_ATTACHED, False), stores(said("bo", "di"), ["TRUST", 1])),
]
# These need a server of their own, run for ever, or need more data than the example has.
TESTED_ELSEWHERE = {
    "serve": "service/test_life.py::test_two_copies_share_a_made_token_keep_trust_fresh_and_drain",
    "watch": "refresh/test_crashes.py::test_two_watchers_beside_an_editor_outlive_the_server_and_each_other",
    "evaluate-trust": "evaluation/test_inference_quality.py::test_the_command_passes_its_options_on",
    "experiment": "evaluation/test_experiment.py::test_the_command_runs_the_papers_models_on_files",
    "server start": "server/test_running.py::test_a_cut_start_and_two_at_once_give_one_server",
    "server stop": "server/test_folder.py::test_the_status_of_a_stopped_server_exits_1_and_stopping_it_0",
    "server status": "server/test_running.py::test_status_env_and_memory",
    "server env": "server/test_running.py::test_status_env_and_memory",
    "server backup": "server/test_running.py::test_backup_and_restore_beside_a_foreground_command",
    "server restore": "server/test_running.py::test_backup_and_restore_beside_a_foreground_command",
}


def test_every_command_that_the_app_lists_has_a_check():
    commands = dict(get_command(app_for("server")).commands)
    listed = {f"server {name}" for name in commands.pop("server").commands} | commands.keys()
    assert listed == {command[0] for command, *checks in STEPS if checks} | TESTED_ELSEWHERE.keys()
    for place in TESTED_ELSEWHERE.values():
        file, test = place.split("::")
        assert f"def {test}(" in (Path(__file__).parent.parent / file).read_text(), place


def without_ours(properties):
    return {key: value for key, value in properties.items() if not key.startswith("trustgraph_")}


def assert_theirs_is_as_it_was(database, nodes, edges):
    now_nodes, now_edges = database.everything()
    now = {id: (labels, properties) for id, labels, properties in now_nodes}
    for id, labels, properties in nodes:
        assert [label for label in now[id][0] if not label.startswith("Trustgraph")] == labels
        # Only a user of our statements may carry bookkeeping.
        assert (without_ours(now[id][1]) if "email" in properties else now[id][1]) == properties
    assert all(edge in now_edges for edge in edges)


def test_every_command_does_its_job_gives_json_and_leaves_another_applications_data_alone(cli, database):
    database.run(THEIRS)
    theirs = database.everything()
    for command, *checks in STEPS:
        outcome = cli(*(database.run(word)[0][0] if word == LAST_ENTRY else word for word in command), "--json")
        try:
            assert outcome.code == 0, outcome.err
            printed = json.loads(outcome.out)
            assert printed
            for check in checks:
                check(printed, database)
            assert_theirs_is_as_it_was(database, *theirs)
        except AssertionError as error:
            error.add_note(f"After {command}")
            raise
