"""The header is never looked for among the data, and unknown names are never read by position."""

import re
import shlex

import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_pairs, read_rows

FLAGS = "flagger,target_id,about,why\nivy,n4,note,ads\njon,kit,user,other\nlea,max,user,rude\n"
FLAGGED = [("ivy", "n4", -1), ("jon", "kit", -1), ("lea", "max", -1)]
DIARY = "Day,Title,Published,Rating\n2023-05-01,Moss,1999,4\n2023-05-02,Salt and Rain,2011,2.5\n"
HOSTS = [("me", "a.test", -1), ("me", "b.test", -1), ("me", "c.test", -1)]
ME = {"owner": "me"}
FORMS = {
    "clean": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\r\n\r\n"),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
}


def followed(message, answers):
    """The first option for columns that a message names, with the answers in place of its N or NAME."""
    flag, value = shlex.split(re.search(r"--\w+-columns ('.*?'|\S*\w)", message)[0])
    waiting = list(answers)
    value = re.sub(r"\b(N|NAME)\b", lambda _: waiting.pop(0), value)
    assert not waiting
    return {flag[2:].replace("-", "_"): value}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("text", "kind", "options", "steps", "expected"),
    [
        (FLAGS, "distrust", {}, [["flagger", "target_id"]], FLAGGED),
        (FLAGS, "distrust", {"header": True}, [["flagger", "2"]], FLAGGED),
        ("idol,fan\nsun,ivy\nsun,jon\n", "edges", {}, [["fan", "idol"]], [("ivy", "sun", 1), ("jon", "sun", 1)]),
        ("idol,fan\nsun,ivy\n", "edges", {"header": True}, [["2", "1"]], [("ivy", "sun", 1)]),
        ("user,muted_by\nmax,ivy\n", "distrust", {}, [["muted_by", "user"]], [("ivy", "max", -1)]),
        ("id2,id1\nu7,u8\n", "trust", {}, [["id1", "id2"]], [("u8", "u7", 1)]),
        ("b.name,t.weight,a.name\nivy,2,jon\n", "edges", {}, [["a.name", "b.name"]], [("jon", "ivy", 2)]),
        ("p,q,z\nivy,jon,-2\n", "edges", {}, [["q", "p"], ["z"]], [("jon", "ivy", -2)]),
        ("what,who,mark\n7,8,3\n", "ratings", {}, [["who", "what"], ["mark"]], [("8", "7", 3)]),
        (
            "user,price,thing\nivy,9,pan\n",
            "events",
            {"event_columns": "count=none"},
            [["1", "thing"]],
            [("ivy", "pan", 1)],
        ),
        (DIARY, "ratings", ME, [["none", "Title"]], [("me", "Moss", 4), ("me", "Salt and Rain", 2.5)]),
        ("why,host\nads,a.test\n,b.test\n,c.test\n", "distrust", ME, [["host"]], HOSTS),
        ("user,idol\nme,ivy\n", "trust", ME, [["idol"]], [("me", "ivy", 1)]),
        ("name\nivy\n", "trust", ME, [["name"]], [("me", "ivy", 1)]),
        ("a.test,suspend,true\nb.test,suspend,true\nc.test,suspend,true\n", "distrust", ME, [["1", "none"]], HOSTS),
        ("a.test,\nb.test,ads\nc.test,ads\n", "distrust", ME, [[]], HOSTS),
        ("a.test\nb.test,ads\nc.test,ads\n", "distrust", ME, [[]], HOSTS),
        ("a.test,ads\nb.test,ads\nc.test,bots\n", "distrust", ME, [["none"]], HOSTS),
    ],
)
def test_the_hint_for_columns_works_as_it_is_printed(read, form, text, kind, options, steps, expected):
    text = FORMS[form](text)
    for answers in steps:
        with pytest.raises(InputError) as question:
            read(text, kind, **options)
        options = options | followed(str(question.value), answers)
    assert read(text, kind, **options) == expected


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize(
    "text",
    [
        "Domain,\na.test,\nb.test,\nc.test,\n",
        "domain\na.test\nb.test\nc.test\n",
        "domain,note\na.test,\nb.test,\nc.test,ads\n",
        "sep=,\ndomain,note\na.test,\nb.test,ads\nc.test,\n",
        "My blocks of 2024\ndomain,note\na.test,\nb.test,ads\nc.test,\n",
    ],
)
def test_a_list_under_a_known_name_keeps_every_row(read, form, header, text):
    assert read(FORMS[form](text), "distrust", owner="me", header=header) == HOSTS


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("ivy,jon\nkit,lea\n", {}, [("ivy", "jon"), ("kit", "lea")]),
        ("ivy,jon\nuser,other\njon,ivy\n", {}, [("ivy", "jon"), ("jon", "ivy"), ("user", "other")]),
        ("user,other\nuser,ivy\n", {}, [("user", "ivy"), ("user", "other")]),
        ("ivy\njon\n", ME, [("me", "ivy"), ("me", "jon")]),
        ("Ivy Li\nJon Ng\n", ME, [("me", "Ivy Li"), ("me", "Jon Ng")]),
    ],
)
def test_a_row_of_words_is_data_once_the_user_says_so(read, text, options, expected):
    with pytest.raises(InputError, match=r"line 1: .*--no-header"):
        read(text, "trust", **options)
    assert [row[:2] for row in read(text, "trust", header=False, **options)] == expected


def test_a_title_that_may_be_a_row_is_asked_about(read):
    text = "Exported by,ivy\nfrom,to\njon,kit\n"
    with pytest.raises(InputError, match=r"line 1: .*put # before"):
        read(text, "trust")
    assert read("# " + text, "trust") == [("jon", "kit", 1)]


def test_unknown_names_are_asked_about_in_frames_and_pairs_too():
    frame = pd.DataFrame({"idol": ["sun"], "fan": ["ivy"]})
    with pytest.raises(InputError, match="edge_columns='source=N,target=N'"):
        read_rows(trust=frame)
    with pytest.raises(InputError, match="columns='source=N,target=N'"):
        read_pairs(frame)
    assert read_pairs(frame, columns="source=fan,target=idol").to_numpy().tolist() == [["ivy", "sun"]]


@pytest.mark.parametrize("names", [["V1", "V2"], ["_c0", "_c1"], ["Column1", "Column2"], ["0", "1"]])
def test_names_that_only_count_the_columns_leave_them_in_the_usual_order(names):
    statements = read_rows(trust=pd.DataFrame([("jon", "ivy")], columns=names)).statements
    assert statements.to_numpy().tolist() == [["jon", "ivy", 1]]
