"""Turn finished runs into assets/results.json, and that into the tables of docs/results.md.

    python -m tools.results [WORK]

WORK holds what the commands in docs/results.md wrote. A table or a sampler that was not run again
keeps its figures. The times come from docs/speed.md. The page reads the same JSON file.
"""

import argparse
import json
import re
from pathlib import Path

from matplotlib.figure import Figure

from framesift.evaluation.report import COLOURS, MARKERS, markdown_table

from . import everyday, flashes, models, speed
from .runs import PAPER

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "assets" / "results.json"
PAGE = ROOT / "docs" / "results.md"
SPEED_PAGE = ROOT / "docs" / "speed.md"

TABLES = {  # by the name in WORK of what they are made from
    "run-long": everyday.things_seen,
    "shots.json": everyday.shots_seen,
    "run-sixty": flashes.compared,
    "run-all": flashes.whole_benchmark,
    "run-twenty": flashes.backbones,
    "robustness.json": flashes.robustness,
    "events.json": everyday.ranked_events,
    "answers.json": models.answers,
    "run-queries": models.queries,
    "run-long-queries": models.long_queries,
    "loss.json": models.caption_loss,
}


def merged(old, new):
    """Return a table's rows or a plot's series, with the new in place of those that they repeat."""
    return list({(each["label"], each["source"]): each for each in [*old, *new]}.values())


def with_tables(page, tables):
    """Return the docs page with each table put between its two marks, if it has any."""
    for each in tables:
        rows = [
            [row["label"] + (" (the paper's)" if row["source"] == PAPER else ""), *row["cells"]]
            for row in each["rows"]
        ]
        text = f"{each['note']}\n\n{markdown_table([['', *each['columns']], *rows])}"
        marks = rf"(<!-- {each['id']} -->\n).*?(<!-- end -->)"
        page = re.sub(marks, rf"\g<1>{text}\n\g<2>", page, count=1, flags=re.DOTALL)
    return page


def draw(plot, path):
    figure = Figure(figsize=(6, 4.8), layout="constrained")
    axes = figure.add_subplot()
    for series, colour, marker in zip(plot["series"], COLOURS, MARKERS, strict=False):
        axes.plot(plot["x"], series["y"], color=colour, marker=marker, label=series["label"])
    axes.set(xlabel=plot["x_label"], ylabel=plot["y_label"], ylim=(-2, 102), xticks=plot["x"])
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3)
    figure.savefig(path, dpi=120)


def take_in(work, results):
    """Put the figures of the runs in `work` into the results, and redraw the docs' plot."""
    tables = {table["id"]: table for table in results["tables"]}
    for name, make in TABLES.items():
        for table in make(work / name) if (work / name).exists() else []:
            old = tables.get(table["id"], table)
            is_comparable = (old["note"], old["columns"]) == (table["note"], table["columns"])
            rows = merged(old["rows"] if is_comparable else [], table["rows"])
            tables[table["id"]] = {**table, "rows": rows}
    results["tables"] = list(tables.values())
    if (work / "run-sixty").exists():
        [plot] = results["plots"]
        plot["series"] = merged(plot["series"], flashes.budget_plot(work / "run-sixty")["series"])
        draw(plot, PAGE.with_name("budget.png"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path, nargs="?")
    work = parser.parse_args().work
    results = json.loads(RESULTS.read_text(encoding="utf-8"))
    if work:
        take_in(work, results)
    times = speed.picking_times(SPEED_PAGE.read_text(encoding="utf-8"))
    results["tables"] = [*(each for each in results["tables"] if each["id"] != times["id"]), times]
    page = with_tables(PAGE.read_text(encoding="utf-8"), results["tables"])
    PAGE.write_text(page, encoding="utf-8")
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
