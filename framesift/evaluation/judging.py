"""What a judge is asked about a caption, and reading its replies."""

import re

from ..vlm import CAPTION_PROMPTS

MOST_EVENTS = 10  # as in DREAM-1K
BEST_GRADE = 5

CAPTION = CAPTION_PROMPTS["detailed"]
FROM_CAPTION = (
    "Here is a description of a video.\n\n{caption}\n\n"
    "Answer briefly, from the description alone.\n{question}"
)
GRADE = (
    "Question: {question}\nCorrect answer: {answer}\nGiven answer: {reply}\n\n"
    "Does the given answer mean the same as the correct one? Reply with yes or no, then a comma "
    f"and a whole number from 0 (no match) to {BEST_GRADE} (a full match), and nothing else."
)
LIST_EVENTS = (
    "Here is a description of a video.\n\n{caption}\n\n"
    f"List at most {MOST_EVENTS} things that happen in it: actions and movements, not scenery. "
    'Write each as one short sentence without pronouns, on a line that starts with "- ".'
)
ENTAILS = (
    "Here is a description of a video.\n\n{caption}\n\n"
    "Does it follow from the description that this happens?\n{event}\nReply with yes or no."
)
PROMPTS = {
    "caption": CAPTION,
    "from_caption": FROM_CAPTION,
    "grade": GRADE,
    "list_events": LIST_EVENTS,
    "entails": ENTAILS,
}


def verdict_of(reply: str) -> bool | None:
    """Read the yes or no that a reply opens with, perhaps after a label such as "Answer:"."""
    match = re.match(r"\W*(?:\w+\W*:\W*)?(yes|no)\b(?! or no|/no)", reply, re.IGNORECASE)
    return match[1].lower() == "yes" if match else None


def grade_of(reply: str) -> float | None:
    """Read a reply's first number, if that is a grade."""
    match = re.search(r"\d+(\.\d+)?", reply)
    return float(match[0]) if match and float(match[0]) <= BEST_GRADE else None


def events_in(reply: str) -> list[str]:
    """Read a list with bullets or numbers."""
    events = re.findall(r"^ *(?:[-*\u2022]|\d+[.)]) +(\S.*)", reply, re.MULTILINE)
    return list(dict.fromkeys(map(str.strip, events)))[:MOST_EVENTS]
