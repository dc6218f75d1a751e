"""The Budget tab."""

import pytest
from playwright.sync_api import expect

import framesift
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.session.sweep import LARGEST_K, Trend
from harness.browsing import open_example


@pytest.mark.parametrize(
    ("catches", "k"),
    [("yyy", 1), ("nny", 3), ("nynyy", 4), ("yynyy", 4), ("nyyn", None), ("nnn", None)],
)
def test_a_catch_that_a_larger_k_loses_does_not_count(catches, k):
    trend = Trend(row=None, catches=[letter == "y" for letter in catches])
    assert trend.always_catching_k == k


def budgets_that_catch(example, sampler):
    video = framesift.Video(example.video)
    [flash] = example.flashes
    return [
        k
        for k in range(1, LARGEST_K + 1)
        if flash.is_caught_by(framesift.select(video, k=k, sampler=sampler).indices)
    ]


def test_the_budget_tab_gives_the_k_from_which_a_sampler_always_catches(page):
    open_example(page, "meadow")
    page.get_by_role("tab", name="Budget").click()
    sift = budgets_that_catch(EXAMPLES["meadow"], "sift")
    assert sift == list(range(sift[0], LARGEST_K + 1))
    expect(page.locator("b[data-name=sift]")).to_have_text(f"From K = {sift[0]} to 64")
    expect(page.locator("[data-name=sift] + .cells .luck")).to_have_count(0)

    uniform = budgets_that_catch(EXAMPLES["meadow"], "uniform")
    last_miss = max(set(range(1, LARGEST_K + 1)) - set(uniform))
    lucky = [k for k in uniform if k < last_miss]
    assert lucky and last_miss < LARGEST_K
    expect(page.locator("b[data-name=uniform]")).to_have_text(f"From K = {last_miss + 1} to 64")
    expect(page.locator("[data-name=uniform] + .cells .luck")).to_have_count(len(lucky))
    expect(page.locator("#budget")).to_contain_text("to 64, the largest tried")
    expect(page.locator("#budget polyline")).to_have_count(3)
