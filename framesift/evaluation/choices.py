"""Multiple choice: the one prompt, and finding the choice in a reply or by likelihood."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

LETTERS = ascii_uppercase
PROMPT = (
    "{question}\n{options}\nAnswer with the letter of the best option, then give a short reason."
)
REPLY = "Answer: {letter}"  # what is weighed, when choosing by likelihood

# A letter must stand apart: "A dog runs" and "A, B or C" choose nothing.
_APART = (
    r"(?=[)\]:\"]|\.(?!\w)|,(?! *[A-HJ-Z]\b)| +[-\u2013\u2014(]| *$"
    r"| +(?:is(?! (?:not|wrong|incorrect))|as|because|since)\b)"
)
_LISTS_OPTIONS = rf"\W*A\b[\s\S]*^\W*B{_APART}"
_LETTER_PATTERNS = (  # in order of trust
    rf"\A(?!{_LISTS_OPTIONS})\W*([A-Za-z]){_APART}",
    rf"\b(?i:answer|choice|(?:best|correct) option)(?: is)?\W+(?:[Oo]ption )?([A-Z]){_APART}",
    rf"^\W*([A-Za-z]){_APART}",
    rf"(?:\(|\b[Oo]ption )([A-Z]){_APART}",
)


def choice_prompt(question: str, options: Sequence[str]) -> str:
    """Return the question, its lettered options, and the request for a letter."""
    lines = (f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))
    return PROMPT.format(question=question, options="\n".join(lines))


def rotations(options: Sequence[str]) -> list[list[str]]:
    """Return the options in as many orders, which give each of them every letter once."""
    return [[*options[turn:], *options[:turn]] for turn in range(len(options))]


def option_likelihoods(letter_likelihoods: Sequence[Sequence[float]]) -> list[float]:
    """Return each option's mean log-probability over the `rotations`, given those of the letters.

    A liking for one letter adds the same to every option, and so cancels. Of three options, the
    first has the letter A, then C, then B.
    """
    letters = np.array(letter_likelihoods)
    letters -= np.logaddexp.reduce(letters, axis=1, keepdims=True)
    options = [np.roll(row, turn) for turn, row in enumerate(letters)]
    return [round(float(mean), 4) for mean in np.mean(options, axis=0)]


def likeliest_letter(likelihoods: Sequence[float]) -> str:
    """Return the letter of the likeliest option. A tie goes to the first."""
    return LETTERS[int(np.argmax(likelihoods))]


def chosen_letter(reply: str, options: Sequence[str]) -> str | None:
    """Return the option that a reply names by its letter or its text, or None if not just one."""
    reply = reply.replace("*", "").strip()
    texts = {letter: _words(option) for letter, option in zip(LETTERS, options, strict=False)}
    for pattern in _LETTER_PATTERNS:
        letters: set[str] = {letter.upper() for letter in re.findall(pattern, reply, re.MULTILINE)}
        named = letters & texts.keys()
        if len(named) == 1:
            return named.pop()

    unread = _words(reply)
    quoted = []
    for letter, text in sorted(texts.items(), key=lambda option: -len(option[1])):
        if text.strip() and text in unread:  # longest first, so that "sea lion" is not also "lion"
            unread = unread.replace(text, " | ")
            quoted.append(letter)
    return quoted[0] if len(quoted) == 1 else None


def _words(text: str) -> str:
    """Leave one space round each word, so that only whole words match."""
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
