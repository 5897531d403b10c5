import json
import re
from urllib.parse import parse_qsl, urlparse

from playwright.sync_api import expect

from tests.support import harness, page_actions
from tests.support.page_actions import click_button, expect_round

RUN_QUERY = "lam=2&d=5&round=4321"


def get_query(page):
    return dict(parse_qsl(urlparse(page.url).query))


def expect_url(page, pattern):
    expect(page).to_have_url(re.compile(pattern))


def open_tab(page, name):
    page.get_by_role("link", name=name).first.click()


def test_history_restores_each_entry_of_live_and_monitor(open_page):
    page = open_page(f"?{RUN_QUERY}&utm_source=mail&detla=0.1")
    expect_round(page, 4321)
    expect(page.get_by_test_id("stAlert")).to_have_text([re.compile("detla.* is not a setting")])
    page.get_by_label("Tight set").check()
    page.get_by_label("x axis").select_option("θ₅")
    expect_url(page, rf"/\?{RUN_QUERY}&show=tight&select=x:5")
    first_url, regret = page.url, page_actions.locate_metric(page, "regret").inner_text()

    def expect_first_view():
        expect_round(page, 4321)
        expect(page_actions.locate_metric(page, "regret")).to_have_text(regret)
        expect(page.get_by_label("Tight set")).to_be_checked()
        expect(page.get_by_label("x axis")).to_have_value("θ₅")
        expect(page).to_have_url(first_url)

    open_tab(page, "Monitor")
    click_button(page, "Try the sample")
    expect_url(page, r"/monitor\?log=sample&follow=\d+$")
    page_actions.seek_round(page, 300)
    expect_url(page, r"/monitor\?log=sample&round=300$")
    page.reload()
    expect_round(page, 300)
    page.go_back()
    expect_first_view()
    page.go_forward()
    expect_round(page, 300)

    open_tab(page, "Live")  # a second entry of the same page, with another view
    expect_first_view()
    page.get_by_label("Tight set").uncheck()
    page_actions.type_slider_value(page, "λ", 30)
    page_actions.seek_round(page, 77)
    expect_url(page, r"/\?lam=30&d=5&round=77&select=x:5")
    page.evaluate("history.go(-2)")
    expect_first_view()
    page.evaluate("history.go(2)")
    expect_round(page, 77)
    expect(page.get_by_label("Tight set")).not_to_be_checked()
    expect_url(page, r"/\?lam=30&d=5&round=77&select=x:5")


def test_reload_link_and_export_keep_a_playing_preset(open_page, tmp_path):
    page = open_page("?round=0", permissions=["clipboard-read", "clipboard-write"])
    expect_round(page, 0)
    page.get_by_label("m₂ ball").check()
    click_button(page, "Too little exploration")
    page_actions.wait_until_round_exceeds(page, 1100)
    expect_url(page, r"note=small-bonus&from=\d{4}")
    written_round = int(get_query(page)["from"])
    page.reload()
    expect(page.get_by_text("a twentieth of the bonus")).to_be_visible()
    assert page_actions.get_displayed_round(page) >= written_round
    paused_round = page_actions.pause_playback(page)
    page.get_by_label("x axis").select_option("θ₃")
    click_button(page, "Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    assert f"note=small-bonus&round={paused_round}&show=ball&select=x:3" in link

    export_path = tmp_path / "run.html"
    export_button = page.get_by_role("button", name="Export", exact=True)
    page_actions.download_file(page, export_button).save_as(export_path)
    page.goto(export_path.as_uri())
    expect_round(page, paused_round)
    expect(page.get_by_label("m₂ ball")).to_be_checked()
    expect(page.get_by_text("a twentieth of the bonus")).to_be_visible()
    expect(page.get_by_text(re.compile("A simulation with .*bonus.* = 0.05"))).to_be_visible()
    expect(page.locator(".bs-panel").first.locator(".xtitle")).to_have_text("θ₃")


def test_history_alternates_between_a_sweep_and_its_run(open_page):
    sweep_query = "experiment=sweep&runs=20&rounds=50&values=3,7"
    page = open_page(f"explore?{sweep_query}")
    click_button(page, "Open on Live")
    expect_round(page, 50)
    page.reload()
    for _ in range(2):
        expect(page.get_by_text("The first run of a cell of the sweep.")).to_be_visible()
        expect_url(page, r"/\?lam=3&note=sweep&round=50$")
        page.go_back()
        expect(page.get_by_text(re.compile("banditscope sweep .*lam=3,7"))).to_be_visible()
        expect_url(page, rf"/explore\?{sweep_query}$")
        page.go_forward()
        expect_round(page, 50)


def test_back_restores_a_tour_scene_on_stage(open_page):
    page = open_page("tour?scene=5&round=60&stage=1")
    expect_round(page, 60)
    click_button(page, "Open on Live")
    expect(page_actions.locate_slider(page, "λ")).to_be_visible()
    expect_url(page, r"/\?.*seed=\d+.*&round=60&stage=1$")
    page.go_back()
    expect(page.get_by_role("button", name="Open on Live")).to_be_visible()
    expect_round(page, 60)
    expect_url(page, r"/tour\?scene=5&round=60&stage=1$")


def test_embedded_page_reports_its_query_and_refuses_long_work(open_page, server_url, tmp_path):
    query = "d=100&arms=1000&fresh-arms=1&round=10000000&embed=true"
    host_path = tmp_path / "host.html"
    host_path.write_text(
        "<script>onmessage = ({data}) => {"
        "  if (data.type === 'SET_QUERY_PARAM') document.title = data.queryParams }</script>"
        f"<iframe width=1400 height=900 src={json.dumps(f'{server_url}/?{query}')}></iframe>"
    )
    page = open_page(host_path.as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.get_by_test_id("stAlert")).to_contain_text(
        "banditscope simulate --d 100 --arms 1000 --fresh-arms --rounds 10000000"
    )
    expect_round(frame, 0)
    click_button(frame, "New seed")
    expect(page).to_have_title(re.compile(r"^(?=.*embed=true)(?=.*seed=\d)(?=.*round=0)"))
    assert page.frames[1].url.endswith(page.title())


def test_watch_root_redirects_without_a_history_entry(open_page, tmp_path):
    log_path = tmp_path / "log.csv"
    rows = (f"{'AB'[i % 2]},{i % 3 // 2},private-{i % 4}\n" for i in range(200))
    log_path.write_text("arm,click,email\n" + "".join(rows))
    columns = ("--reward", "click", "--arm", "arm")
    with harness.start_dashboard("watch", log_path, *columns) as (url, _):
        page = open_page(f"{url}/?delta=0.2&by=email&round=150")
        expect_round(page, 150)
        expect_url(page, r"/monitor\?delta=0.2&round=150$")
        expect(page.get_by_text("is fixed for this log")).to_be_visible()
        assert "private-" not in page.content()
        page_actions.type_slider_value(page, "δ", 0.1)
        expect_url(page, r"/monitor\?delta=0.1&round=150$")
        page.go_back()
        expect(page).to_have_url("about:blank")
