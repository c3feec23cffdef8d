"""Starting, watching, sharing a database, and stopping."""

import json
import socket

import psutil

from tests.running_service import TOKEN, running_service, until


def test_two_copies_share_a_made_token_keep_trust_fresh_and_drain(
    example, database, neo4j_address, model_file, tmp_path
):
    with (
        running_service(neo4j_address, tmp_path / "one", tokens={}) as one,
        running_service(neo4j_address, tmp_path / "other", tokens={}) as other,
    ):
        files = [model_file.with_name(name) for name in ("token", "read-token")]
        token, read_token = (file.read_text().strip() for file in files)
        assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 2 and len({token, read_token}) == 2
        listening = [link.laddr.ip for link in one.process.net_connections() if link.status == psutil.CONN_LISTEN]
        assert listening == ["127.0.0.1"] and one.ask("GET", "/metrics", TOKEN).status_code == 401

        one.ok("PUT", "/v1/statements", token, source="new", target="ann", weight=1)
        until(lambda: other.assess("new", "ann", token=read_token)[0]["reason"].startswith("new has said"))
        until(lambda: ("new", "bo") in database.inferred())
        until(lambda: "trustgraph_trust_inf_lag_seconds 0.0\n" in one.ask("GET", "/metrics", token).text)
        assert example.verify().ok

        other.process.kill()
        body = json.dumps({"source": "new", "target": "cy", "weight": -1}).encode()
        with one.connect() as slow:
            head = f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            slow.sendall(f"PUT /v1/statements HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n{head}\r\n\r\n".encode())
            assert b"100 Continue" in slow.recv(1000)
            one.process.terminate()
            until(lambda: all(link.status != psutil.CONN_LISTEN for link in one.process.net_connections()))
            slow.sendall(body)
            assert slow.recv(1000).startswith(b"HTTP/1.1 200")
        assert one.process.wait(120) == 0 and ("new", "cy", -1) in database.statements()
    logs = one.log.read_text() + other.log.read_text()
    assert str(files[0]) in logs and not any(secret in logs for secret in (token, read_token, "Traceback"))


def test_a_taken_port_and_equal_tokens_are_refused(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Can't listen" in cli("serve", "--port", taken.getsockname()[1]).err
    for name in ("TRUSTGRAPH_TOKEN", "TRUSTGRAPH_READ_TOKEN"):
        monkeypatch.setenv(name, "alike")
    assert "must differ" in cli("serve", "--port", 0).err


def test_a_check_allows_a_lag_and_waits_for_a_round_to_show_it(cli, example, database):
    example.trust("ann", "eve")
    assert [cli("status", "--check", *more).code for more in ([], ["--max-lag", 600])] == [1, 0]
    database.run("MATCH (state:TrustgraphState) SET state.scanned_at = state.scanned_at - 3600000")
    assert cli("status", "--check", "--max-lag", 0.5).code == 1 and example.status().lag > 3600
    example.refresh()
    database.write([("ann", "by hand", 1)])
    assert 0 < example.status().lag < 600 and cli("status", "--max-lag", 5).code == 2
