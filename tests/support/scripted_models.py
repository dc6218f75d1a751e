"""Three videos with a flash, and models that say what a test expects of them."""

import json
import shutil

from framesift import Answer
from framesift.vlm import Progress
from tests.support.barcode import AWKWARD, EXPECTED

NAMES = "vp9.webm", "hevc.mp4", "av1.mp4"
FLASHES = {name: [index / 25 for index in EXPECTED[name]["flash"]] for name in NAMES}
CHOICE = {"task": "what", "question": "What flashes?", "options": ["fog", "cat"], "answer": "cat"}


def write_data(folder, **fields):
    """Each video has its flash and its whole length as events, and these other fields."""
    with (folder / "data.jsonl").open("w") as file:
        for name, flash in FLASHES.items():
            shutil.copy(AWKWARD / name, folder)
            print(json.dumps({"video": name, "events": [flash, [0, 3.6]], **fields}), file=file)
    return folder / "data.jsonl"


def untimed(records):
    return [{**r, "selections": [s | {"seconds": None} for s in r["selections"]]} for r in records]


class Scripted:
    def __init__(self, reply, name="scripted", max_pixels=64 * 64):
        self.reply, self.name, self.max_pixels = reply, name, max_pixels
        self.requests = []

    def stream(self, requests, max_new_tokens):
        self.requests += requests
        answers = (Answer(self.reply(request), self.name, 1) for request in requests)
        yield Progress(tuple(answers), 0, 0)


def witness(request):
    """Know of the cat only if shown a flash."""
    saw = any(start <= t <= end for t in request.times for start, end in FLASHES.values())
    if request.question.startswith("Describe"):
        return "Bars slide. A cat flashes. Snow falls." if saw else "Bars slide."
    return "B. It is furry." if saw else "I cannot tell."


def judge(request):
    """Follow each prompt by matching words."""
    prompt = request.question
    if prompt.startswith("Question:"):
        truth, given = (line.partition(": ")[2] for line in prompt.splitlines()[1:3])
        return "Yes, 5" if truth == given else "no, 1"
    _, caption, task = prompt.split("\n\n")
    if task.startswith("List"):
        return "Events:" + "".join(f"\n- {part.strip()}." for part in caption.split(".")[:-1])
    subject = task.splitlines()[1]
    if task.startswith("Does it follow"):
        return "yes" if subject in caption else "No."
    return "bars" if "slides" in subject else "cat" if "cat" in caption else "unknown"
