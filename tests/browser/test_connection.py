import re

from playwright.sync_api import expect

from bandit_core import Run, Scenario
from bandit_core.formatting import format_compact
from tests.support import harness, page_actions

RECORD_ROUNDS_SCRIPT = """() => {
  const position = document.querySelector('.bs-position');
  window.displayedRounds = [];
  new MutationObserver(() => displayedRounds.push(+position.textContent.replace(/\\D/g, '')))
    .observe(position, {childList: true});
}"""


def test_playback_resumes_after_disconnect(open_page):
    sockets = []

    def connect_socket(socket):
        sockets.append((socket, socket.connect_to_server()))

    page = open_page(
        before_load=lambda page: page.route_web_socket(re.compile("stream|channel"), connect_socket)
    )
    page_actions.wait_until_round_exceeds(page, 20)
    page.evaluate(RECORD_ROUNDS_SCRIPT)
    for socket in [socket for pair in sockets for socket in pair]:
        socket.close()
    unbuffered_round = page_actions.get_displayed_round(page) + 400
    page_actions.wait_until_round_exceeds(page, unbuffered_round)
    displayed_rounds = page.evaluate("displayedRounds")
    assert len(sockets) > 2
    assert displayed_rounds == sorted(displayed_rounds)


def test_server_restart_preserves_run_and_round(open_page):
    port = harness.find_free_port()
    with harness.start_dashboard(port=port) as (url, _):
        page = open_page(f"{url}/?seed=5&round=700")
        page_actions.expect_round(page, 700)
        page_actions.type_slider_value(page, "λ", 2)
        expect(page).to_have_url(re.compile("lam=2"))
        page_actions.click_button(page, "Play")
        page_actions.wait_until_round_exceeds(page, 720)
        page.evaluate(RECORD_ROUNDS_SCRIPT)
    with harness.start_dashboard(port=port):
        page_actions.wait_until_round_exceeds(page, 2000)
        run = Run(Scenario(seed=5, lam=2))
        run.seek(page_actions.pause_playback(page))
        expect(page_actions.locate_metric(page, "regret")).to_have_text(
            format_compact(run.frame().regret)
        )
        displayed_rounds = page.evaluate("displayedRounds")
        assert displayed_rounds == sorted(displayed_rounds)


def test_overlapping_reruns_revert_no_setting(open_page):
    """A rerun reports every widget's value, including those that the last rerun is replacing."""
    delayed_messages, browser_sockets = [], []
    is_delaying = False

    def connect_socket(socket):
        browser_sockets.append(socket)
        socket.connect_to_server().on_message(
            lambda message: (delayed_messages.append if is_delaying else socket.send)(message)
        )

    page = open_page(
        "explore?runs=5&rounds=20",
        before_load=lambda page: page.route_web_socket("**/_stcore/stream", connect_socket),
    )
    page.get_by_text("Exact values").click()
    expect(page.get_by_role("textbox", name="λ")).to_have_value("1")
    is_delaying = True
    for _ in range(2):
        page.get_by_role("slider", name="pull towards zero").press("ArrowRight")
        page.wait_for_timeout(800)
    is_delaying = False
    for message in delayed_messages:
        browser_sockets[0].send(message)
    expect(page.get_by_role("textbox", name="λ")).to_have_value("5")
    expect(page).to_have_url(re.compile("lam=5"))
