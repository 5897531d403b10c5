"""The dashboard under a base path, behind nginx. Chromium resolves *.localhost to loopback."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.support import harness, page_actions

ENVIRONMENT = os.environ | {"STREAMLIT_SERVER_BASE_URL_PATH": "dash"}
# /dash/ forwards the Host header. /renamed/ rewrites both it and the path.
NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  proxy_http_version 1.1;
  server {
    listen 127.0.0.1:%(proxy_port)d;
    location /dash/ {
      proxy_pass http://127.0.0.1:%(port)d;
      proxy_set_header Host $host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }
    location /renamed/ {
      proxy_pass http://127.0.0.1:%(port)d/dash/;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }
  }
}
"""


@pytest.fixture
def proxy(require_program, tmp_path):
    """Return the URL of nginx, and the port that it forwards to."""
    port, proxy_port = harness.find_free_port(), harness.find_free_port()
    config_path = tmp_path / "nginx.conf"
    config_path.write_text(NGINX_CONFIG % {"port": port, "proxy_port": proxy_port})
    executable = require_program("nginx", "/usr/sbin/nginx")
    command = [executable, "-p", tmp_path, "-c", config_path, "-e", tmp_path / "error.log"]
    with harness.start_server(command, proxy_port):
        yield f"http://shop.localhost:{proxy_port}", port


def test_unlisted_proxy_gets_message_naming_flag(open_page, proxy):
    url, port = proxy
    with harness.start_dashboard(port=port, env=ENVIRONMENT):
        for path in ("dash", "renamed"):
            page = open_page(f"{url}/{path}/")
            expect(page.get_by_text("--allowed-host shop.localhost")).to_be_visible()
            page.close()


def test_allowed_proxy_serves_sliders_experiments_and_restart(open_page, proxy):
    url, port = proxy
    flags = ("--allowed-host", "shop.localhost")
    with harness.start_dashboard(*flags, port=port, env=ENVIRONMENT):
        page = open_page(f"{url}/renamed/explore?runs=20&rounds=20")
        expect(page.locator(".experiment-sentence")).to_contain_text("in 20 runs of 20 rounds")
        page.goto(f"{url}/dash/?round=700")
        page_actions.expect_round(page, 700)
        regret = page_actions.locate_metric(page, "regret")
        initial_regret = regret.inner_text()
        page_actions.drag_slider(page, "λ", [0.5, 0.7, 0.95], release=False)
        expect(regret).not_to_have_text(initial_regret)
        page.mouse.up()
        expect(page).to_have_url(re.compile(r"/dash/\?lam="))
        page_actions.seek_round(page, 5000)
        page_actions.expect_round(page, 5000)
        expected_regret = regret.inner_text()
        page_actions.seek_round(page, 800)
        page_actions.expect_round(page, 800)
    page_actions.seek_round(page, 5000)  # answered by the next server
    with harness.start_dashboard(*flags, port=port, env=ENVIRONMENT):
        expect(regret).to_have_text(expected_regret)
        page_actions.expect_round(page, 5000)
