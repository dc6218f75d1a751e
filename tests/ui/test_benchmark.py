"""The Benchmark tab: its answer follows the figures, and it fits the screen."""

import html
import json
import re

import pytest
from playwright.sync_api import expect

from framesift import BACKBONES, SAMPLERS
from framesift.synflash import PATTERNS
from framesift.ui.resources import bundled
from framesift.ui.views.rendering import render
from framesift.ui.views.standings import GOALS, Entrant, Ranking, Score, Standings

LONG_VIDEO = "see everything in a long video"


@pytest.fixture
def results():
    return bundled.read_results()


def tables_of(results):
    return {table["id"]: table for table in results["tables"]}


def set_cell(results, table_id, label, column, cell):
    table = tables_of(results)[table_id]
    [row] = [r for r in table["rows"] if (r["label"], r["source"]) == (label, "framesift")]
    row["cells"][table["columns"].index(column)] = cell


def said(results, outcome):
    """Return the words of one line of the conclusion, or none if it is not there."""
    page = render("benchmark", results=results)
    line = re.search(rf'data-outcome="{outcome}">(.*?)</dd>', page, re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<.*?>", "", line[1])).split()) if line else ""


@pytest.mark.parametrize(
    ("sift", "uniform", "outcome", "rivals"),
    [
        ("99.0 (97.0-99.9)", "40.0 (35.0-45.0)", "best", "against InfoShot on Colour histogram"),
        ("99.0 (97.0-99.9)", "98.0 (96.0-99.0)", "near-tie", "tied with Uniform)"),
        ("98.0 (96.0-99.0)", "99.0 (97.0-99.9)", "near-tie", "tied with Uniform)"),
        ("80.0 (75.0-85.0)", "99.0 (97.0-99.9)", "behind", "beaten by Uniform)"),
    ],
)
def test_the_answer_follows_the_figures(results, sift, uniform, outcome, rivals):
    set_cell(results, "everyday", "Sift", "Mean of the four", sift)
    set_cell(results, "everyday", "Uniform", "Mean of the four", uniform)
    assert f"To {LONG_VIDEO} ({rivals}" in said(results, outcome)
    for other in {"best", "near-tie", "behind", "not measured"} - {outcome}:
        assert LONG_VIDEO not in said(results, other)


def test_whichever_sampler_leads_most_often_is_the_one_to_start_with(results):
    for goal in GOALS:
        label = "Uniform, by likelihood" if goal.rows else "Uniform"
        for row in tables_of(results)[goal.tables[0]]["rows"]:
            if row["source"] == "framesift":
                cell = "90.0 (85.0-95.0)" if row["label"] == label else "10.0 (5.0-15.0)"
                set_cell(results, goal.tables[0], row["label"], goal.column, cell)
    assert "Start with Uniform." in render("benchmark", results=results)
    assert all(goal.title in said(results, "best") for goal in GOALS)


def test_a_job_without_a_figure_is_not_measured_and_a_papers_figure_does_not_count(results):
    tables_of(results)["everyday"]["rows"][0]["source"] = "A paper"
    assert f"To {LONG_VIDEO} (led by InfoShot" in said(results, "not measured")
    assert "Sift <small>as in the A paper" in render("benchmark", results=results)


def test_a_lead_that_needs_a_backbone_says_so(results):
    column = "All (95% interval)"
    set_cell(results, "long-queries", "Sift, SigLIP", column, "100.0 (99.0-100.0)")
    assert "describe (on SigLIP, against" in said(results, "best")
    set_cell(results, "long-queries", "Sift", column, "100.0 (99.0-100.0)")
    assert "describe (against" in said(results, "best")


def test_the_cost_follows_the_figures(results):
    set_cell(results, "times", "Sift", "60 s of video", "0.001")
    set_cell(results, "times", "VSUMM", "60 s of video", "999")
    cost = said(results, "cost")
    assert "Sift takes 0.001 s" in cost
    assert "Sift is quickest, at 0.001 s. VSUMM is slowest, at 999 s." in cost


def test_a_sampler_wins_only_if_the_weakest_of_its_leading_forms_does():
    scores = {
        Entrant("sift", "ResNet-50"): Score(100, 94, 100),
        Entrant("sift"): Score(98, 91, 99.7),
        Entrant("infoshot", "ResNet-50"): Score(90, 80, 95),
        Entrant("transnet"): Score(72, 59, 82),
    }
    best, _, third, _ = scores.values()
    assert best.clearly_beats(third)
    assert Ranking(GOALS[0], scores).leading_samplers == ["sift", "infoshot"]


def test_intervals_may_overlap_although_the_gap_is_clear():
    assert Score(72, 59, 83).clearly_beats(Score(48, 35, 62))
    assert not Score(72, 59, 83).clearly_beats(Score(55, 41, 68))


def test_every_table_is_shown_once(results):
    shown = re.findall(r'data-table="(.*?)"', render("benchmark", results=results))
    assert sorted(shown) == sorted(tables_of(results))


def test_a_copy_without_results_says_so():
    assert "has no measured results" in render("benchmark", results=None)


def test_samplers_backbones_and_patterns_are_named_as_in_the_rest_of_the_page(results):
    tables = tables_of(results)
    backbones = {backbone.title for backbone in BACKBONES.values()}
    rows = [row for goal in GOALS if not goal.rows for row in tables[goal.tables[0]]["rows"]]
    rows += [row for name in ("recall", "harder", "extra") for row in tables[name]["rows"]]
    rows += [row for name in ("quality", "backbones", "times") for row in tables[name]["rows"]]
    for row in [*rows, *results["plots"][0]["series"]]:
        title, *details = row["label"].split(", ")
        assert title == SAMPLERS[row["sampler"]].title
        assert set(details[:1]) <= backbones
    for name in "answers", "lfs", "savings":
        for row in tables[name]["rows"]:
            assert row["label"].startswith(SAMPLERS[row["sampler"]].title)

    paper = "camouflage", "high_saturation", "curtain", "pip"
    patterns = dict.fromkeys(["compared", "recall", "backbones"], paper)
    patterns |= {"harder": ["small_inset", "text"], "extra": ["ghost", "moving_inset"]}
    patterns |= {"answers": ["text"]}
    for name, kinds in patterns.items():
        assert {PATTERNS[kind].title for kind in kinds} <= set(tables[name]["columns"]), name
    assert "even spacing" not in json.dumps(results)


def open_tab(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.get_by_role("tab", name="Benchmark").click()
    page.evaluate("document.fonts.ready")


def overflowing(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    )


def test_the_answer_and_the_chart_are_on_the_first_screen(page, results):
    open_tab(page, 1280, 720)
    for part in "#benchmark > h2", ".conclusion", ".standings":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert overflowing(page, ".standings li") == []

    standings = Standings.of(tables_of(results))
    columns = page.locator(".standings section:not(.names)")
    for number, ranking in enumerate(standings.rankings):
        for row, entrant in enumerate(standings.entrants):
            cell = columns.nth(number).locator("li").nth(row)
            score = ranking.scores.get(entrant)
            expect(cell).to_contain_text(str(score.value) if score else "not measured")
    names = page.locator(".standings .names li")
    assert names.last.bounding_box()["y"] == columns.last.locator("li").last.bounding_box()["y"]


@pytest.mark.parametrize("width", [1280, 1440])
def test_tables_are_folded_and_whole_when_opened(page, results, width):
    open_tab(page, width, 900)
    expect(page.locator("#benchmark table:visible")).to_have_count(0)
    for question in page.locator("#benchmark summary").all():
        question.click()
    expect(page.locator("#benchmark table:visible")).to_have_count(len(results["tables"]))
    assert overflowing(page, "#benchmark .scroller") == []


def test_on_a_phone_each_job_names_its_bars_and_what_was_not_measured(page):
    open_tab(page, 375, 740)
    expect(page.locator(".conclusion")).to_be_in_viewport(ratio=1)
    job = page.locator(".standings section:not(.names)").first
    assert job.locator(".name:visible").first.inner_text().strip() == "Sift"
    expect(job.locator(".missing")).to_be_visible()
    expect(job.locator(".missing")).to_contain_text("InfoShot on ResNet-50")
    page.locator("#benchmark summary").first.click()
    assert overflowing(page, "#framesift, .standings li") == []
