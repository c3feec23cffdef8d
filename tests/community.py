"""A small dated community with one case of each kind, whose ids are as awkward as real ones can be."""

import random

import pandas as pd

from tests.database import frame

DAY, END = 86_400, 1_750_000_000
MARKUP, PATH, HIDDEN, HEBREW = "<img src=x onerror=alert(1)>", "a/b?c=d&e#f %20+'\"", "two\nlines\u202e", "שלום עולם"
CHEAT, VICTIM, STOLEN, GATE, ITEM = MARKUP, HEBREW, "member 7", PATH, "<b>Miracle</b> cure"
RING = ["007", "</script>", "Zoë 😀", "x" * 300, HIDDEN]
MOB, SHILLS = [f"mob {number}" for number in range(7)], [f"shill {number}" for number in range(30)]
MEMBERS = [CHEAT, VICTIM, GATE, *(f"member {number}" for number in range(37))]
ANCHORS = MEMBERS[20:24]


def quiet():
    """Statements and ratings that give no case."""
    rng = random.Random(0)
    pairs = [(a, MEMBERS[(at + step) % 40]) for at, a in enumerate(MEMBERS) for step in (1, 2, 5, 11, 17)]
    ratings = [(user, f"film {item}") for user in MEMBERS for item in rng.sample(range(12), 4)]
    statements = [(*pair, 1, END - rng.randrange(300) * DAY) for pair in pairs]
    return statements, [(*pair, rng.randrange(1, 6), END - rng.randrange(300) * DAY) for pair in ratings]


def troubled():
    statements, ratings = quiet()
    news = [(MEMBERS[at], CHEAT, -1) for at in (20, 21, 22, 25)] + [(one, VICTIM, -1) for one in MOB]
    news += [(a, b, 1) for a in RING for b in RING if a != b] + [(GATE, RING[0], 1)]
    news += [(STOLEN, f"pal {number}", 1) for number in range(12)]
    statements += [(*said, END - DAY + 60 * at) for at, said in enumerate(news)]
    return statements, ratings + [(shill, ITEM, 5, END - DAY + 60 * at) for at, shill in enumerate(SHILLS)]


def frames(statements, ratings):
    return {"edges": frame(statements), "ratings": pd.DataFrame(ratings, columns=["user", "item", "rating", "time"])}
