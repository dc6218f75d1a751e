from dataclasses import dataclass, replace

import pytest

from framesift import ModelError
from framesift.budget import Budget
from framesift.cli import evaluating, main
from framesift.errors import ServerUnusableError
from framesift.evaluation import Plan, QAModels, Run, SamplerResults, choices, evaluate, read_items
from framesift.evaluation.choices import chosen_letter
from framesift.evaluation.judging import events_in, grade_of, verdict_of
from framesift.selectors import Choice, Pick, Sampler, Sift, Uniform
from framesift.vlm.client import Server
from harness.tiny_models import save_tiny_model
from tests.support.barcode import EXPECTED
from tests.support.paths import STORED
from tests.support.scripted_models import CHOICE, FLASHES, Scripted, judge, witness, write_data

OPEN = [
    {"question": "What flashes?", "answer": "cat"},
    {"question": "What slides?", "answer": "bars"},
]
CAPTIONED = {
    "caption": "Bars slide. A cat flashes.",
    "caption_events": ["Bars slide.", "A cat flashes."],
}


def scores_of(data, qa, samplers=(Sift(), Uniform())):  # noqa: B008
    plan = Plan(samplers, [Budget(k=2)], qa=qa)
    records = evaluate(read_items(data), plan, data.parent / "out")
    return [SamplerResults.of(records, sampler.name, "K=2") for sampler in samplers]


@pytest.mark.parametrize(
    ("letter", "replies"),
    [
        (
            "B",
            ["B", " b.", "(B)", "**B**: it barks", "B) sea lion", "B - it swims", "B\nIt swims."],
        ),
        ("B", ["Answer: B", "The best answer is (B).", "B, since A is dry", "I pick option B."]),
        ("B", ["Sea lion", "A sea lion swims by.", "B. Option A is wrong.", '{"answer": "B"}']),
        ("B", ["A lion is absent.\nAnswer: B", "A. no\nB. yes\nThe answer is B", "B sea lion"]),
        ("B", ["A is wrong; the answer is B.", "The best option is B.", "B, I see it swim"]),
        ("B", ["The answer is **B**.\n\nReason:\n- **A. lion**: no", "B\n- A. no\n- C. no"]),
        ("B", ["The best option is B.\nA is a cat", "B. The first choice, A, is dry"]),
        ("A", ["A", "A because of its mane", "It is a lion.", "Answer: A lion"]),
        ("C", ["The answer is a dog.", "A dog runs.", "Answer: A dog"]),
        (None, ["", "A bird flies.", "I cannot tell.", "E", "A or B", "A, B or C", "Lions, dogs"]),
        (None, ["A lion or a dog.", "A. lion\nB. sea lion\nC. dog", "A.M. light", "A's tail"]),
    ],
)
def test_a_choice_is_read_or_refused(letter, replies):
    read = {reply: chosen_letter(reply, ["lion", "sea lion", "dog"]) for reply in replies}
    assert read == dict.fromkeys(replies, letter)


@pytest.mark.parametrize(
    ("reply", "verdict", "grade"),
    [
        ("Yes, 4", True, 4),
        ("**No**, 0/5.", False, 0),
        ("{'pred': 'yes', 'score': 4.8}", True, 4.8),
        ("Nothing matches, 10", None, None),
        ("yes or no", None, None),
    ],
)
def test_a_verdict_is_read_or_refused(reply, verdict, grade):
    assert (verdict_of(reply), grade_of(reply)) == (verdict, grade)


def test_at_most_ten_distinct_events_are_read():
    assert events_in("Here:\n1. Rain.\n* Sun.\n- Rain.\nThat is all.") == ["Rain.", "Sun."]
    assert len(events_in("\n".join(f"- {number}" for number in range(12)))) == 10


def test_every_sampler_gets_one_prompt_and_an_unparsed_reply_is_wrong(tmp_path):
    model = Scripted(witness)
    sift, uniform = scores_of(write_data(tmp_path, questions=[CHOICE]), QAModels(model))
    [prompt] = {request.question for request in model.requests}
    assert prompt.startswith("What flashes?\nA. fog\nB. cat\n")
    assert (sift.accuracy("what").value, uniform.accuracy("what").value) == (1, 0)
    assert (sift.unparsed(), uniform.unparsed()) == ([], ["I cannot tell."] * 3)


def test_a_judge_answers_from_the_caption_alone(tmp_path):
    model, reader = Scripted(witness), Scripted(judge)
    data = write_data(tmp_path, questions=[CHOICE, *OPEN])
    sift, uniform = scores_of(data, QAModels(model, reader, from_caption=True))
    assert [request.question.split()[0] for request in model.requests] == ["Describe"] * 6
    assert not any(request.images for request in reader.requests)
    assert (sift.caption_accuracy().value, uniform.caption_accuracy().value) == (1, 0.5)
    assert (sift.caption_grade(), uniform.caption_grade()) == pytest.approx((5, 3))
    assert (sift.accuracy().value, uniform.accuracy().value) == (1, 0)


def test_a_captions_events_are_checked_both_ways(tmp_path):
    qa = QAModels(Scripted(witness), Scripted(judge))
    found = [
        rate.value
        for s in scores_of(write_data(tmp_path, **CAPTIONED), qa)
        for rate in (s.caption_events("precision"), s.caption_events("recall"), s.caption_f1())
    ]
    assert found == pytest.approx([2 / 3, 1, 0.8, 1, 0.5, 2 / 3])


def test_a_judge_that_rambles_scores_nothing_and_is_counted(tmp_path):
    qa = QAModels(Scripted(witness), Scripted(lambda request: "Hmm."))
    [scores] = scores_of(write_data(tmp_path, questions=OPEN, **CAPTIONED), qa, [Uniform()])
    assert scores.caption_accuracy().value == scores.caption_f1().value == 0
    assert len(scores.unparsed_verdicts()) == 3 * (2 + 1 + 2)


def test_captions_are_averaged_by_video_and_then_by_group():
    def row(video, group, verdicts):
        checks = [{"verdict": verdict} for verdict in verdicts.split()]
        found = {"graded": checks, "caption_events": {"recall": checks}}
        return {"video": video, "group": group, "weight": 1, **found}

    scores = SamplerResults(
        [row("a", "x", "yes yes yes"), row("b", "x", "no"), row("c", "y", "yes")]
    )
    assert scores.caption_accuracy().value == pytest.approx(2 / 3)
    assert scores.caption_events("recall").value == 0.75


@dataclass(frozen=True, kw_only=True)
class Seeker(Sampler):
    """Picks the flash only if the query asks for it."""

    name = "seeker"
    query: str = ""

    def choose(self, video, k):
        sought = EXPECTED[video.name]["flash"][0] if "flashes" in self.query else 1
        return Choice([Pick(index, "", "") for index in (0, sought)])


@pytest.mark.parametrize(
    ("query", "asked", "accuracy", "recall"),
    [("", ["What flashes?", "What sits?"], 0.5, 0.75), ("flashes", ["flashes"], 1, 1)],
)
def test_a_sampler_that_needs_a_query_is_given_one(query, asked, accuracy, recall, tmp_path):
    questions = [CHOICE, CHOICE | {"question": "What sits?"}]
    data = write_data(tmp_path, questions=questions, query=query)
    seeker, uniform = scores_of(data, QAModels(Scripted(witness)), [Seeker(), Uniform()])
    assert [row["query"] for row in seeker.rows] == asked * 3 and len(uniform.rows) == 3
    assert (seeker.accuracy().value, seeker.accuracy().trials) == (accuracy, 6)
    assert (seeker.recall().value, seeker.recall().trials) == (recall, 6)
    assert seeker.recall().minus(uniform.recall()).value == recall - 0.5


def test_a_failed_answer_is_named_and_tried_again(tmp_path):
    def fail_once(request):
        if len(model.requests) == 2:
            raise ModelError("too many frames")
        return "B"

    model, items = Scripted(fail_once), read_items(write_data(tmp_path, questions=[CHOICE]))
    plan = Plan([Uniform()], [Budget(k=2)], qa=QAModels(model))
    errors = [[r.get("error") for r in evaluate(items, plan, tmp_path / "out")] for _ in range(2)]
    assert errors == [[None, "hevc.mp4: too many frames", None], [None] * 3]
    assert len(model.requests) == 4


@pytest.mark.parametrize("silent", ["model", "judge"])
def test_an_empty_answer_is_a_failure_and_is_not_scored(silent, tmp_path):
    models = {"model": Scripted(witness), "judge": Scripted(judge)}
    models[silent] = Scripted(lambda request: " \n", "thinker")
    items = read_items(write_data(tmp_path, questions=[CHOICE, *OPEN]))[:1]
    [record] = evaluate(
        items, Plan([Uniform()], [Budget(k=2)], qa=QAModels(**models)), tmp_path / "o"
    )
    assert (
        record["error"] == "vp9.webm: thinker gave an empty answer." and "selections" not in record
    )


def test_a_server_that_stays_unusable_ends_the_run_which_another_model_may_then_take(tmp_path):
    def refuse(request):
        raise ServerUnusableError("The chat server has no such model.")

    items = read_items(write_data(tmp_path, questions=[CHOICE]))
    items += [replace(item, group="again") for item in items]
    plan = Plan([Uniform()], [Budget(k=2)], qa=QAModels(wrong := Scripted(refuse, "typo")))
    with pytest.raises(ModelError, match="no such model"):
        evaluate(items, plan, tmp_path / "out")
    assert len(wrong.requests) == 3

    records = evaluate(items, replace(plan, qa=QAModels(Scripted(witness))), tmp_path / "out")
    assert [record.get("error") for record in records] == [None] * 6


def test_results_without_their_settings_are_neither_adopted_nor_overwritten(tmp_path):
    data = write_data(tmp_path, questions=[CHOICE])
    scores_of(data, QAModels(Scripted(witness)), [Uniform()])
    (tmp_path / "out/run.json").unlink()
    stored = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    with pytest.raises(ValueError, match=r"results\.jsonl has no run\.json"):
        scores_of(data, QAModels(Scripted(witness, name="other")), [Uniform()])
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == stored


def test_the_model_judge_prompt_and_pixel_cap_are_settings(tmp_path, monkeypatch):
    data, first = write_data(tmp_path), QAModels(Scripted(witness), Scripted(judge))
    scores_of(data, first, [Uniform()])
    changes = {
        "model": replace(first, model=Scripted(witness, name="other")),
        "judge": replace(first, judge=Scripted(judge, name="other")),
        "max_pixels": replace(first, model=Scripted(witness, max_pixels=1)),
        "from_caption": replace(first, from_caption=True),
        "model and": None,
    }
    for setting, qa in changes.items():
        with pytest.raises(ValueError, match=f"other {setting} "):
            scores_of(data, qa, [Uniform()])
    monkeypatch.setattr(choices, "PROMPT", "{question} {options}")
    with pytest.raises(ValueError, match="other prompt settings"):
        scores_of(data, first, [Uniform()])


def test_a_chat_servers_request_fields_are_a_setting_that_is_not_written_out(tmp_path):
    def served(fields):
        model = Scripted(witness)
        model.server = Server("", "", 1, 1, fields_json=fields)
        return QAModels(model)

    data = write_data(tmp_path, questions=[CHOICE])
    scores_of(data, served('{"reasoning_effort": "none"}'), [Uniform()])
    assert "reasoning_effort" not in (tmp_path / "out/run.json").read_text()
    for fields in "{}", '{"reasoning_effort": "high"}':
        with pytest.raises(ValueError, match="other request_fields"):
            scores_of(data, served(fields), [Uniform()])


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        ({"questions": OPEN}, [], "a judge must be named"),
        ({"questions": [CHOICE]}, ["--from-caption"], "a --judge to read them"),
        ({"questions": [CHOICE]}, ["--videos", "elsewhere"], "av1.mp4: no such file"),
        ({"questions": [CHOICE | {"answer": "owl"}]}, [], 'line 3: "answer" must be'),
        (CAPTIONED, ["--sampler", "sift:query="], 'av1.mp4: sift:query= needs a "query"'),
        ({}, [], "no questions"),
    ],
)
def test_what_cannot_run_is_refused_before_a_model_loads(
    fields, options, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(evaluating, "load_model", pytest.fail)
    data, out = write_data(tmp_path, **fields), tmp_path / "out"
    assert main(["evaluate", str(data), "--model", "m", "--out", str(out), *options]) == 1
    assert message in capsys.readouterr().err and not out.exists()


def test_the_command_takes_a_real_model_and_judge(tmp_path, capsys):
    save_tiny_model(model := tmp_path / "model", "qwen3_vl")
    data = write_data(tmp_path, questions=[CHOICE, *OPEN])
    options = ["--model", model, "--judge", model, "--sampler", "uniform", "--limit", 1, "-k", 2]
    assert main(list(map(str, ["evaluate", data, *options, "--out", tmp_path / "out"]))) == 0
    text = capsys.readouterr().out
    assert all(row in text for row in ("Accuracy: what", "Unparsed answers", "Caption accuracy"))


def test_answers_stored_in_format_1_open():
    records = Run.open(STORED / "run-1-answers").records().values()
    scores = SamplerResults.of(records, "sift", "K=2")
    rates = scores.accuracy("what"), scores.caption_accuracy(), scores.caption_f1()
    assert [rate.value for rate in rates] == pytest.approx([1, 1, 0.8])


class Biased(Scripted):
    """Always writes "A", and favours it, but leans to the cat once that is the last picture."""

    device = "cpu"

    def prompt_text(self, request):
        return request.question

    def __init__(self):
        super().__init__(lambda request: "A")

    def log_likelihoods(self, requests, replies):
        assert replies == ["Answer: A", "Answer: B", "Answer: C"]
        rows = []
        for request in requests:
            saw = any(start <= request.times[-1] <= end for start, end in FLASHES.values())
            options = request.question.splitlines()[1:-1]
            rows.append(
                [5.0 * o.startswith("A") + o.endswith("cat" if saw else "fog") for o in options]
            )
        return rows


def compare_close_ups(folder):
    data = write_data(folder, questions=[CHOICE | {"options": ["fog", "cat", "owl"]}])
    qa = QAModels(Biased(), close_ups="both", likelihood=True)
    evaluate(read_items(data), Plan([Sift(), Uniform()], [Budget(k=6)], qa=qa), folder / "out")
    return folder / "out"


@pytest.mark.parametrize("is_stored", [False, True])
def test_likelihood_cancels_a_liking_for_a_letter_and_close_ups_are_compared(is_stored, tmp_path):
    out = STORED / "run-2-close-ups" if is_stored else compare_close_ups(tmp_path)
    records = Run.open(out).records().values()
    sift, uniform = (SamplerResults.of(records, name, "K=6") for name in ("sift", "uniform"))
    without = sift.without_close_ups()
    assert [each.accuracy().value for each in (sift, without, uniform)] == [0, 0, 0]
    assert [each.accuracy(by_likelihood=True).value for each in (sift, without)] == [1, 0]
    assert uniform.without_close_ups() is None
    if not is_stored:
        summary = (out / "summary.md").read_text()
        assert "sift, no close-ups" in summary
        assert "Accuracy by likelihood" in summary.partition("gain from close-ups")[2]


def test_a_run_is_never_continued_with_other_close_ups_or_scoring(tmp_path, monkeypatch):
    data = write_data(tmp_path)
    first = QAModels(Biased())
    scores_of(data, first, [Uniform()])
    for change in {"close_ups": False}, {"close_ups": "both"}, {"likelihood": True}:
        with pytest.raises(ValueError, match=f"other {next(iter(change))} settings"):
            scores_of(data, replace(first, **change), [Uniform()])
    monkeypatch.setattr("framesift.close_ups.REVISION", 0)
    with pytest.raises(ValueError, match="other close_ups settings"):
        scores_of(data, first, [Uniform()])


def test_a_run_from_before_close_ups_has_the_settings_of_one_without_them():
    stored = Run.open(STORED / "run-1-answers").plan
    qa = QAModels(Scripted(witness), Scripted(judge), close_ups=False)
    assert qa.settings.items() <= stored.items()
    assert not replace(qa, close_ups=True).settings.items() <= stored.items()


def test_likelihood_is_refused_for_a_model_that_cannot_give_it():
    with pytest.raises(ValueError, match="needs a local model"):
        QAModels(Scripted(witness), likelihood=True)
