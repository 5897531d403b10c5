import json
import os
import secrets
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support import harness, page_actions
from tests.support.page_actions import click_button, expect_round

START_TIMEOUT_MS = 120_000  # JupyterLab, a kernel and numba all start, beside other tests
CELLS = [
    "from bandit_core import Monitor, Scenario\n"
    "from banditscope import show\n"
    "run_board = show(Scenario(), height=520)\n"
    "run_board",
    "monitor = Monitor(reward='click', arm='arm')\n"
    "rows = {'arm': ['A', 'B'] * 100, 'click': [1, 0, 0, 0] * 50}\n"
    "monitor.extend(rows)\n"
    "log_board = show(monitor, height=520)\n"
    "log_board",
    "",
]
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


@pytest.fixture
def notebook_url(browser, tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "demo.ipynb"
    )
    for name, settings in SETTINGS.items():
        path = tmp_path / f"home/lab/user-settings/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    port, token = harness.find_free_port(), secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    directory_names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(directory_names, str(tmp_path / "home"))
    environment["PYTHONPATH"] = str(harness.ROOT)
    with harness.start_server(command, port, cwd=tmp_path, env=environment) as server:
        yield f"http://127.0.0.1:{port}/lab/tree/demo.ipynb?token={token}"
        server.terminate()  # so that it shuts down its kernel
        server.wait(30)


def test_two_widgets_in_jupyterlab_are_live_and_independent(notebook_url, open_page):
    page = open_page(notebook_url, size=(1500, 1700))
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=START_TIMEOUT_MS)
    editors = page.locator(".jp-Notebook .cm-content")
    for index in range(2):
        editors.nth(index).press("Shift+Enter")
    iframes = page.locator("iframe[title=banditscope]")
    expect(iframes).to_have_count(2, timeout=START_TIMEOUT_MS)
    run_board, log_board = (iframes.nth(index).element_handle().content_frame() for index in (0, 1))
    expect_round(run_board, 100)
    expect_round(log_board, 200)

    page_actions.type_slider_value(run_board, "λ", 50)
    click_button(run_board, "Pin")
    expect(run_board.get_by_text("Pinned: the same run")).to_be_visible()
    click_button(run_board, "Step")
    expect_round(run_board, 101)
    page_actions.type_slider_value(log_board, "δ", 0.2)

    # Space, "s", "." and digits are all shortcuts of the player.
    editors.nth(2).click()
    page.keyboard.type("monitor.extend(rows); log_board.refresh(); ")
    page.keyboard.type("[(b.settings.lam, b.settings.delta) for b in (run_board, log_board)]")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("[(50.0, 0.05), (1.0, 0.2)]")).to_be_visible()
    expect_round(log_board, 400)
    expect_round(run_board, 101)
