import gzip
import logging
import os
import re
import threading

import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_pairs, read_rows

CLEAN = "source,target,weight\nann,bo,2.5\nbo,cy,-1\ncy,ann,3\n"
BODY = CLEAN.partition("\n")[2]
EDGES = [("ann", "bo", 2.5), ("bo", "cy", -1), ("cy", "ann", 3)]

SAME = {
    "clean": CLEAN,
    "no header": BODY,
    "gzip": gzip.compress(CLEAN.encode()),
    "mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": BODY.replace(",", "|"),
    "colons": BODY.replace(",", "::"),
    "spaces": " " + BODY.replace(",", "   "),
    "spaces, decimal comma": "ann bo 2,5\nbo cy -1,0\ncy ann 3,0\n",
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons, no header": "ann;bo;2,5\nbo;cy;-1,0\ncy;ann;3,0\n",
    "padded": CLEAN.replace(",", " , "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted and padded": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN),
    "capitals, other order": "Weight,TO,From \n2.5,bo,ann\n-1,cy,bo\n3,ann,cy\n",
    "comments": "# it's 5\" wide\n% more\n" + CLEAN + "# ann,cy,1\n#end\n",
    "header in a comment": "# Directed graph\n# ToNodeId\tFromNodeId\tSign\nbo\tann\t2.5\ncy\tbo\t-1\nann\tcy\t3\n",
    "header in a tight comment": "#target,source,weight\nbo,ann,2.5\ncy,bo,-1\nann,cy,3\n",
    "header after a label": "% columns: to from sign\nbo,ann,2.5\ncy,bo,-1\nann,cy,3\n",
    "title": "Who trusts whom, 2024\n\n" + CLEAN,
    "padded title": "Who trusts whom,,\nExported,today,\n,,\n" + CLEAN,
    "title with the usual names": "Trust from one to another\n" + CLEAN.replace(",", " "),
    "title, no header": "Who trusts whom\n" + BODY,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator, no header": BODY.replace("\n", ",\n"),
    "row numbers": ",source,target,weight\n0,ann,bo,2.5\n1,bo,cy,-1\n2,cy,ann,3\n",
    "R's write.csv": '"","V1","V2","V3"\n"1","ann","bo",2.5\n"2","bo","cy",-1\n"3","cy","ann",3\n',
    "R's write.table": '"V1" "V2" "V3"\n"1" "ann" "bo" 2.5\n"4" "bo" "cy" -1\n"7" "cy" "ann" 3\n',
    "row names, unquoted": "to from sign\n1 bo ann 2.5\n2 cy bo -1\n3 ann cy 3\n",
    "Neo4j's header": "weight:double,name:END_ID(P),:START_ID(P)\n2.5,bo,ann\n-1,cy,bo\n3,ann,cy\n",
    "dotted names": "to.id,from.id,trust.value\nbo,ann,2.5\ncy,bo,-1\nann,cy,3\n",
    "joined files": CLEAN + "\ufeff" + CLEAN,
    "spellings": "ann,bo,+25e-1\nbo,cy,−1\ncy,ann,3.\n",
    "times": "ann,bo,2.5,2024-01-01\nbo,cy,-1,2024-01-02\ncy,ann,3,2024-01-03\n",
    "long note": 'source,target,weight,note\nann,bo,2.5,"a,\n""b"""\nbo,cy,-1,5" tall\ncy,ann,3\n',
}


@pytest.mark.parametrize("form", SAME)
def test_forms_give_the_same_edges(read, form):
    assert read(SAME[form]) == EDGES


def test_ids_stay_as_typed(save):
    ids = ["007", "7", "7.0", "NA", "null", "1e5", "Zoë", "'=x", '5"', "a b", "x|y", '"Great" Cats']
    assert list(read_rows(trust=save("".join(f"{id},hub,1\n" for id in ids))).users) == sorted([*ids, "hub"])


def test_quotes_keep_padding_and_comment_marks(read):
    assert read('" ann",bo,1\n"#tag",#x,2\n') == [(" ann", "bo", 1), ("#tag", "#x", 2)]


def test_both_spellings_of_an_accent_are_one_id(read):
    assert read("Zoe\u0308,bo,1\nZoë,bo,2\n") == [("Zoë", "bo", 2)]


@pytest.mark.parametrize(
    ("text", "kind", "options", "expected"),
    [
        ("a,b,1\n#tag,b,2\n# note\n", "edges", {"comments": False}, [("#tag", "b", 2), ("a", "b", 1)]),
        ("#a,#b,1\n", "edges", {"comments": False}, [("#a", "#b", 1)]),
        ("a,b,1\n#tag,b,2\n", "edges", {"comments": True}, [("a", "b", 1)]),
        ("% 2 2\n1 2 1\n", "edges", {}, [("1", "2", 1)]),
        ("1 2\t3\n", "edges", {}, [("1", "2", 3)]),
        ("Ann Lee\t42\nBo Li\t42\n", "events", {}, [("Ann Lee", "42", 1), ("Bo Li", "42", 1)]),
        ("a;b;1,234\n", "edges", {"decimal": ","}, [("a", "b", 1.234)]),
        ("a;b;1,234\n", "edges", {"decimal": "."}, [("a", "b", 1234)]),
        ("a;b;1,234\na;c;2,5\n", "edges", {}, [("a", "b", 1.234), ("a", "c", 2.5)]),
        ("a;b;1.234\na;c;1 000,5\n", "edges", {}, [("a", "b", 1234), ("a", "c", 1000.5)]),
        ('a,b,"1,234.5"\na,c,1.234\n', "edges", {}, [("a", "b", 1234.5), ("a", "c", 1.234)]),
        ('"from","to"\n"ann","NA"\n"NA","bo"\n', "trust", {}, [("NA", "bo", 1), ("ann", "NA", 1)]),
        ('from,to\nann,NA\nbo,"c,d"\nbo,ann\n', "trust", {}, [("ann", "NA", 1), ("bo", "ann", 1), ("bo", "c,d", 1)]),
        ("rating:float\titem_id:token\tuser_id:token\n4\t70\t8\n", "ratings", {}, [("8", "70", 4)]),
        (":END_ID(Film),stars:int,:START_ID(Fan)\n70,4,8\n", "ratings", {}, [("8", "70", 4)]),
        ("user,item,rating,seen\na,x,2,2023-03-01\na,x,4,2022-03-01\n", "ratings", {}, [("a", "x", 2)]),
        ("user,song,weight\na,x,70\n", "events", {}, [("a", "x", 70)]),
        ("user,item,rating\na,x,4\n", "events", {}, [("a", "x", 1)]),
        ("a,b,1.234\n", "edges", {}, [("a", "b", 1.234)]),
        ("a b 1289241911\n", "trust", {}, [("a", "b", 1)]),
        ("a b 1289241911000\n", "distrust", {}, [("a", "b", -1)]),
        ("a,b,20240131\n", "trust", {}, [("a", "b", 1)]),
        ("a,b,2024-01-31 10:00\na,b,2024-01-31 11:00\n", "events", {}, [("a", "b", 2)]),
        ("a,b,5\n", "events", {"event_columns": "count=none"}, [("a", "b", 1)]),
        ("user,item,count\na,b,5\na,b,2\n", "events", {}, [("a", "b", 7)]),
        ("All trust edges\n1 2\n2 3\n3 1\n", "trust", {}, [("1", "2", 1), ("2", "3", 1), ("3", "1", 1)]),
        ("Trust edges of today\nann bo\n", "trust", {}, [("ann", "bo", 1)]),
        ("u17,u18\nu19,u20\n", "trust", {}, [("u17", "u18", 1), ("u19", "u20", 1)]),
        ("ann,bo\ncy,di\n", "trust", {"header": False}, [("ann", "bo", 1), ("cy", "di", 1)]),
        ("t,u\nu,v\n", "trust", {}, [("t", "u", 1), ("u", "v", 1)]),
        ("user,item,5\n", "ratings", {}, [("user", "item", 5)]),
        ("who,whom\nann,bo\n", "trust", {"header": True, "edge_columns": "source=1,target=2"}, [("ann", "bo", 1)]),
        ("x,y,z\nann,bo,2\n", "edges", {"edge_columns": "source=y, target=X, weight=3"}, [("bo", "ann", 2)]),
        ("source,target,year\na,b,2020\n", "edges", {"edge_columns": "weight=none"}, [("a", "b", 1)]),
        ("9,1,2,8,5\n", "ratings", {"rating_columns": {"user": 2, "item": 3, "rating": 5}}, [("1", "2", 5)]),
        ("userId,movieId,rating,timestamp\n1,2,3.5,9\n", "ratings", {}, [("1", "2", 3.5)]),
        ("Zoë,bo\n".encode("cp1252"), "trust", {"encoding": "cp1252"}, [("Zoë", "bo", 1)]),
        ("Zoë,bo\n".encode("utf-16"), "trust", {"encoding": "utf-16"}, [("Zoë", "bo", 1)]),
        ("a,b c,d\n", "trust", {"separator": "space"}, [("a,b", "c,d", 1)]),
    ],
)
def test_readings(read, text, kind, options, expected):
    assert read(text, kind, **options) == expected


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("", "edges", "has no rows"),
        ("\n \n", "edges", "has no rows"),
        ("source,target,weight\n", "edges", "has no rows"),
        ("# only this\n", "edges", "only comments"),
        (CLEAN + "\n# note\nann,di,high\n", "edges", "line 7: the weight 'high' is not a number"),
        (CLEAN + '"a\nb",di,1\nann,di,x\n', "edges", "line 7: the weight 'x'"),
        ("ann,bo,high\nbo,cy,1\n", "edges", "line 1: the weight 'high' is not a number"),
        ("ann,bo,high\ncy,di,1\n", "edges", "line 1: it may be a header.*'high'.*--no-header"),
        (CLEAN + "ann,di,NaN\n", "edges", "line 5: the weight 'NaN'"),
        (CLEAN + "ann,di,inf\n", "edges", "line 5: the weight 'inf'"),
        (CLEAN + "ann,di,1e999\n", "edges", "line 5: the weight '1e999' is not a finite"),
        (CLEAN + "ann,di,\n", "edges", "line 5: the weight is missing"),
        (CLEAN + "ann,di\n", "edges", "line 5: the weight is missing"),
        (CLEAN + ",di,1\n", "edges", "line 5: the source is missing"),
        (CLEAN + "Total,,4.5\n", "edges", "line 5: the target is missing beside 'Total' and '4.5'"),
        ("ann\n" + BODY, "edges", "line 1"),
        (CLEAN + "ann,di,3,5\n", "edges", "line 5: it has 4 cells"),
        (CLEAN + 'ann,"di,3\nbo,di,1\n', "edges", "line 5: a quote opens"),
        (CLEAN + 'ann,"di,3\nbo,"di,1\n', "edges", "line 5: a quote opens"),
        (CLEAN + "#tag,di,1\n", "edges", "line 5: '#tag'.*--no-comments"),
        ("#tag,di,1\n" + BODY, "edges", "line 1: '#tag'.*--no-comments"),
        ("bo,di,1\n" + CLEAN, "edges", "line 1: it looks like data"),
        ("a;b;1,234\n", "edges", "line 1: the weight '1,234'.*--decimal"),
        ("a;b;1.234\n", "edges", "line 1: the weight '1.234'.*--decimal"),
        ("a;b;1.5\na;c;2.5\na;d;2,5\n", "edges", "line 3: the weight '2,5' has another decimal mark"),
        ("who,whom\nann,bo\nbo,cy\n", "trust", "line 1: it may be a header.*--no-header"),
        ("Trust edges\nann bo\ncy di\n", "trust", "line 1: it may be a header"),
        ("Epinions user ratings\n1 2 3\n", "ratings", "line 1: .*put # before a title"),
        ("Film ratings 2024\n1 2 3\n", "ratings", "line 1: it may be a header"),
        ("0,1,2\n1,2,3\n", "edges", "line 1: it may be a header"),
        ("1,1,1,1,5,2000-07-12\n", "ratings", "6 columns.*--rating-columns"),
        ("1,1,3,5\n", "ratings", "4 columns.*--rating-columns"),
        ("1,1,1289241911\n", "ratings", "no known column for the rating"),
        ("user,item\na,b\n", "ratings", "no known column for the rating"),
        ("target,weight\nbo,1\n", "edges", "whose list.*--owner"),
        ("source,target,relation\na,b,rival\n", "edges", "'rival' as its 'relation'.*--distrust-values"),
        ("source,target,weight,sign\na,b,2,-1\n", "edges", "'-1' as its 'sign'"),
        ("source,target,type\na,b,TRUST\na,c,DISTRUST\n", "trust", "'distrust' as its 'type'"),
        ("source,target,type\na,b,follow\na,c,block\n", "trust", "'block' as its 'type'"),
        ("user,follower,friend\na,b,c\n", "trust", "several columns that may be the source"),
        ("user,item,rating\na,b,1\n", "edges", "has the columns of ratings"),
        (CLEAN, "ratings", "has the columns of edges"),
        (CLEAN, "trust", "line 3: the weight -1 is negative.*--edges"),
        (CLEAN, "distrust", "line 3: the weight -1 is negative.*--edges"),
        ("user,item,count\na,b,1.5\n", "events", "line 2: the count 1.5"),
        ("Zoë,bo\n".encode("cp1252"), "trust", "not utf-8 text.*--encoding"),
        ("Zoë,bo\n".encode("utf-16"), "trust", "not utf-8 text.*--encoding"),
        ("ann,bo\n".encode("utf-16-le"), "trust", "NUL.*--encoding"),
        (gzip.compress(CLEAN.encode())[:-5], "edges", "cut short"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2 1\n", "edges", "Matrix Market"),
        ("%MatrixMarket matrix\n3 3 1\n1 2 1\n", "ratings", "Matrix Market"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "edges", "Git LFS pointer"),
        ('\ufeff[\r\n\t{\n "from": "ann"}]', "edges", "is JSON"),
        ("ann bo {}\nbo cy {}\n", "trust", "NetworkX"),
        ("ann,bo,{'weight': -2}\n", "edges", "NetworkX"),
        (";ann;bo\nann;0;1\nbo;-1;0\n", "edges", "is a matrix"),
        ('"ann" "bo"\n"ann" 0 1\n"bo" -1 0\n', "edges", "is a matrix"),
        ('"from","to"\n"ann","bo"\n"bo",NA\n', "trust", "line 3: the target is missing"),
        ("user,item,rating\nann,x,good\n", "ratings", "'good' is not a number: the column holds words"),
    ],
)
def test_refusals(read, text, kind, message):
    with pytest.raises(InputError, match=message):
        read(text, kind)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edge_columns": "weight=9"}, "no column 9"),
        ({"edge_columns": "weight=0"}, "no column 0"),
        ({"edge_columns": "weight=size"}, "no column 'size'.*'source', 'target', 'weight'"),
        ({"edge_columns": "source=1,target=1"}, "two roles"),
        ({"edge_columns": "rating=3"}, "source, target, weight, time"),
        ({"edge_columns": "source"}, "Give edge_columns as in"),
        ({"encoding": "klingon"}, "no text encoding"),
        ({"decimal": ";"}, "decimal must be"),
        ({"separator": '"'}, "can't separate"),
        ({"colour": 1}, "no setting 'colour'"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_a_weight_that_turns_up_late_is_not_overlooked(read):
    with pytest.raises(InputError, match="line 3001: it has 3 cells"):
        read("a,b,\n" * 3000 + "a,c,-1\n")


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_rows(edges=tmp_path / "absent.csv")
    with pytest.raises(InputError, match="can't be read"):
        read_rows(edges=tmp_path)
    with pytest.raises(InputError, match="a path or a DataFrame"):
        read_rows(edges=[("a", "b")])


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(CLEAN,), daemon=True).start()
    assert len(read_rows(edges=pipe).statements) == 3


def test_notes_say_what_was_assumed(read, caplog):
    with caplog.at_level(logging.INFO):
        read("My edges\n" + BODY)
    assert "skipped the title above the table: 'My edges'" in caplog.text
    assert "no names for its columns: read the first row as source 'ann', target 'bo', weight '2.5'" in caplog.text


def test_pairs_keep_their_order_and_repeats(save):
    pairs = read_pairs(save("item,user,rating\nb,007,1\na,a,2\nb,007,3\n"), ("user", "item"))
    assert pairs.to_dict("list") == {"user": ["007", "a", "007"], "item": ["b", "a", "b"]}
    assert read_pairs(save("ann,eve\nbo,di\nbo,cy\n")).source.tolist() == ["ann", "bo", "bo"]
    assert read_pairs(pd.DataFrame([(7, 8)])).to_dict("list") == {"source": ["7"], "target": ["8"]}
    assert read_pairs(save("1,2,3,4,5\n"), columns="source=5,target=1").to_numpy().tolist() == [["5", "1"]]
