import re

from playwright.sync_api import expect

from components.tour.story import SCENES
from tests.support.page_actions import click_button, drag_slider, expect_round


def expect_scene(page, number):
    expect(page.locator(".bs-headline")).to_have_text(f"{number} of 8. {SCENES[number - 1].title}")
    expect(page).to_have_url(re.compile(rf"/tour\?scene={number}"))


def test_keyboard_navigates_every_scene(open_page):
    page = open_page("?round=0")
    page.get_by_role("link", name="Take the tour").click()
    for number, scene in enumerate(SCENES, 1):
        expect_scene(page, number)
        expect(page.locator(".bs-panel")).to_have_count(len(scene.panels))
        page.keyboard.press("PageDown" if number % 2 else "ArrowRight")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_label("Timeline").fill("1000")
    expect(page.locator(".bs-notes")).to_contain_text("free shipping is the best offer")
    click_button(page, "Back")
    page.keyboard.press("PageUp")
    expect_scene(page, 6)
    page.get_by_text("The maths").click()
    expect(page.locator(".katex").first).to_be_visible()


def test_scene_variant_discloses_selected_seed_and_opens_on_live_page(open_page):
    page = open_page("tour?scene=4")
    expect_scene(page, 4)
    click_button(page, "An unlucky shop")
    expect(page.locator(".bs-notes")).to_contain_text("We chose this")
    page.get_by_label("Timeline").fill("1000")
    expect(page.locator(".bs-notes")).to_contain_text("it happened at visitor")
    click_button(page, "Open on Live")
    expect(page.locator(".bs-headline")).to_contain_text("Z crossed 1/δ")
    expect_round(page, 2000)
    expect(page).to_have_url(re.compile(r"/\?.*seed=329"))


def test_offers_and_sliders_survive_reload(open_page):
    page = open_page("tour?scene=2")
    expect_round(page, 0)
    page.locator("[data-panel=picker]").get_by_role("button", name="Discount + fee").click()
    expect_round(page, 1)
    page.locator(".bs-notes").get_by_role("button", name="Discount", exact=True).click()
    for key in "13":
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"scene=2&choices=3,0,0,2&round=4$"))
    page.reload()
    expect(page.locator(".bs-notes")).to_contain_text("Visitor 4 saw “A bit of both”")

    for number in range(3, 7):
        page.keyboard.press("PageDown")
        expect_scene(page, number)
    drag_slider(page, "How sure", [0.5, 0.3, 0.01], release=False)
    expect(page.locator(".bs-notes")).to_contain_text("is 50% sure")
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"scene=6&sure=50&round=200$"))
    page.reload()
    expect(page.locator(".bs-notes")).to_contain_text("is 50% sure")
