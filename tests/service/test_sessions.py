"""Signing in and out, behind a real proxy with TLS and a path prefix."""

import shutil
import socket
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser import chromium  # noqa: F401
from tests.running_service import TOKEN, until

# It comes from another address than the service's, as in Docker, and passes on nothing of the browser's scheme.
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    location /trust/ {{ proxy_bind 127.0.0.2; proxy_pass {service}/; }}
  }}
}}
"""
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"


@pytest.fixture
def proxy(service, tmp_path):
    if not (nginx := shutil.which("nginx")):
        pytest.skip("there is no nginx on PATH")
    command = ["openssl", *CERTIFICATE.split(), "-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, service=service.url))
    url, tls = f"https://127.0.0.1:{port}/trust", ssl.create_default_context(cafile=tmp_path / "certificate.pem")

    def answers():
        with suppress(httpx.ConnectError):
            return httpx.get(f"{url}/healthz", verify=tls, trust_env=False).is_success

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(answers, 30)
            yield url
        finally:
            process.terminate()


def test_behind_a_proxy_the_cookie_is_secure_and_stays_under_its_prefix(troubled, proxy, chromium):  # noqa: F811
    with chromium.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"{proxy}/")
        page.get_by_label("Your token").fill(TOKEN)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Ring:").click()
        page.get_by_role("button", name="Ban…").click()
        page.get_by_label("Reason").fill("fakes")
        page.get_by_role("button", name="Ban", exact=True).click()
        expect(page.locator(".notice.good")).to_contain_text("banned", timeout=30_000)
        assert page.url.startswith(f"{proxy}/console/")
        [cookie] = context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/trust/console")
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in", timeout=30_000)
        assert context.cookies() == []


@pytest.mark.parametrize(
    ("headers", "secure"),
    [
        ({}, False),
        ({"Origin": "http://127.0.0.1"}, False),
        ({"Origin": "null"}, True),
        ({"X-Forwarded-Proto": "https"}, True),
        ({"Origin": "https://shop.example", "X-Forwarded-Proto": "http"}, True),
    ],
)
def test_the_cookie_is_secure_unless_the_browser_came_by_plain_http(service, headers, secure):
    answer = httpx.post(f"{service.url}/console/sign-in", data={"token": TOKEN}, headers=headers, trust_env=False)
    assert ("; Secure" in answer.headers["set-cookie"]) == secure


def test_a_session_ends_in_time_and_with_its_very_token(service, graph, database):
    secret = graph.create_token("night shift", "moderate")
    first, second = (service.sign_in(secret) for _ in range(2))
    assert service.visit(first).status_code == 200 and first.partition(".")[2] not in repr(database.everything())
    for forged in ("", ".", first[:-1], f"{b'full'.hex()}.{first.partition('.')[2]}"):
        assert service.visit(forged).status_code == 303
    database.run("MATCH (one:TrustgraphSession) WITH one ORDER BY one.until LIMIT 1 SET one.until = timestamp() - 1")
    assert [service.visit(cookie).status_code for cookie in (first, second)] == [303, 200]
    graph.revoke_token("night shift")
    graph.create_token("night shift", "moderate")
    assert service.visit(second).status_code == 303
