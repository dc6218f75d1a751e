"""Close-ups on the page and in the API."""

import io

from gradio_client import Client, handle_file
from PIL import Image
from playwright.sync_api import expect

from framesift.ui.resources.bundled import EXAMPLES
from harness.browsing import open_example, press, row, settle


def test_the_page_shows_the_close_up_that_the_model_gets_until_it_is_switched_off(page, runtime):
    open_example(page, "cockatoo")
    sift = row(page, "sift")
    expect(sift.locator(".holds-flash .close-up")).to_be_visible()
    expect(row(page, "uniform").locator(".close-up, .sent-as")).to_have_count(0)

    press(page, "Ask")
    expect(sift.locator(".answer")).to_contain_text("got 1 close-up")
    sent = runtime.batches[0][0]
    assert list(sent.times) != sorted(sent.times)
    press(sift, "Prompt")
    pictures = page.locator(".sent img")
    expect(pictures).to_have_count(6)
    fetched = page.request.get(pictures.last.evaluate("image => image.src")).body()
    assert Image.open(io.BytesIO(fetched)).tobytes() == sent.images[-1].tobytes()
    press(page, "Close")

    page.get_by_label("Close-ups").uncheck()
    settle(page)
    expect(page.locator(".close-up, .sent-as")).to_have_count(0)
    expect(page.locator("#asked")).to_contain_text("Asked with close-ups")
    press(page, "Ask")
    expect(sift.locator("[data-finished=true]")).not_to_contain_text("close-up")
    assert list(runtime.batches[-1][0].times) == sorted(sent.times)


def test_the_api_sends_close_ups_unless_told_not_to_and_says_which(servers, runtime):
    example = EXAMPLES["cockatoo"]
    client = Client(servers["scripted"], verbose=False)
    arguments = {"video": handle_file(example.video), "question": "What?", "k": 4}
    reply = client.predict(**arguments, api_name="/ask")
    plain = client.predict(**arguments, close_ups=False, api_name="/ask")
    client.close()

    assert reply["close_ups"][-1] in example.flashes[0].frames and plain["close_ups"] == []
    [[with_close_ups], [without]] = runtime.batches
    assert without.times == plain["times"] != with_close_ups.times
