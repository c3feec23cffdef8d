"""Keeps every community verdict in a file, and prints a notice when one turns to `avoid`. Stop it at any time.

TRUSTGRAPH_TOKEN=... python follow_feed.py http://127.0.0.1:8000 verdicts.sqlite
"""

import json
import os
import sqlite3
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

service, database = sys.argv[1], sqlite3.connect(sys.argv[2])
database.execute("CREATE TABLE IF NOT EXISTS verdicts (user TEXT PRIMARY KEY, verdict TEXT)")
database.execute("CREATE TABLE IF NOT EXISTS place AS SELECT 0 AS after")


def ask(query):
    headers = {"Authorization": f"Bearer {os.environ['TRUSTGRAPH_TOKEN']}"}
    with urlopen(Request(f"{service}/v1/feed?{query}", headers=headers), timeout=60) as answer:
        return json.load(answer)


def news(after):
    try:
        return ask(f"after={after}&wait=30" if after else "everyone=true")
    except HTTPError as error:
        if error.code == 410:  # Too far behind.
            return ask("everyone=true")
        if error.code < 500:
            sys.exit(error.read().decode())
        raise


while True:
    try:
        page = news(*database.execute("SELECT after FROM place").fetchone())
    except (OSError, HTTPException):
        time.sleep(2)
        continue
    with database:  # The verdicts and the place change together.
        for row in page["results"]:
            known = database.execute("SELECT verdict FROM verdicts WHERE user = :user", row).fetchone()
            if row["after"] == "avoid" and known != ("avoid",):
                print(f"{row['user']!r} is to be avoided.", flush=True)
        if page["everyone"]:
            database.execute("DELETE FROM verdicts")
        database.executemany("REPLACE INTO verdicts VALUES (:user, :after)", page["results"])
        database.execute("UPDATE place SET after = :next", page)
    if not page["next"]:  # No verdict has been stored yet.
        time.sleep(2)
