import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from trustgraph.core.errors import ServerError
from trustgraph.server import class_path, jars

CONTENT = b"a jar " * 5000


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository on loopback with one jar, whose next answers can be made to go wrong."""
    mirror = SimpleNamespace(faults=[], requests=0, lock=tmp_path / "jars.lock")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/org/example/thing/1.0/thing-1.0-linux.jar":
                return self.send_error(404)
            mirror.requests += 1
            fault = mirror.faults.pop() if mirror.faults else None
            if fault == "absent":
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:9000], "altered": CONTENT.upper(), None: CONTENT}[fault])

        def log_message(self, *arguments):
            pass

    mirror.lock.write_text(f"# A lock.\n{hashlib.sha256(CONTENT).hexdigest()} org.example:thing:1.0:linux\n")
    monkeypatch.setattr(jars, "user_cache_path", lambda name: tmp_path / "cache")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("TRUSTGRAPH_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield mirror
        server.shutdown()


def test_a_jar_is_downloaded_once_and_again_if_damaged(mirror):
    [jar] = class_path(mirror.lock)
    assert class_path(mirror.lock) == [jar]
    assert (jar.read_bytes(), mirror.requests) == (CONTENT, 1)
    jar.write_bytes(CONTENT[:10])
    class_path(mirror.lock)
    assert (jar.read_bytes(), mirror.requests) == (CONTENT, 2)


def test_a_passing_fault_is_retried(mirror):
    mirror.faults = ["cut", "altered"]
    assert class_path(mirror.lock)[0].read_bytes() == CONTENT


@pytest.mark.parametrize(("fault", "words"), [("cut", "cut"), ("altered", "altered"), ("absent", "didn't serve")])
def test_a_lasting_fault_says_what_to_do_and_leaves_nothing_bad(mirror, fault, words):
    mirror.faults = [fault] * jars.ATTEMPTS
    with pytest.raises(ServerError, match=f"thing .*{words}.*run the command again"):
        class_path(mirror.lock)
    assert class_path(mirror.lock)[0].read_bytes() == CONTENT


def test_the_lock_holds_only_checksums_and_coordinates():
    for line in jars.LOCK.read_text().splitlines()[1:]:
        assert re.fullmatch(r"[0-9a-f]{64} [\w.-]+(:[\w.-]+){2,3}", line)
    locked = jars.read_lock(jars.LOCK)
    assert len({jar.name for jar in locked}) == len(locked)
    assert {"neo4j", "neo4j-browser"} <= {jar.artifact for jar in locked}
