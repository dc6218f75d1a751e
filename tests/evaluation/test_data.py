import json

import pyarrow
import pytest
from pyarrow.parquet import write_table

from framesift.evaluation import DataError, Item, Question, read_items

LINES = (
    '{"video": "é.mp4", "events": [[4, 9.5], [61.125, 70]], "questions": ['
    '{"question": "Who, then?", "options": ["Zoë", "Bo"], "answer": "Bo"}, '
    '{"question": "Why?", "answer": "Rain"}]}\n'
)
SHEET = (
    "video,start,end,question,option a,option b,answer\n"
    'é.mp4,4,9.5,"Who, then?",Zoë,Bo,B\n'
    "é.mp4,61.125,70,Why?,,,Rain\n"
)
EUROPEAN = (
    "Video;Start (s);End (s);Question;A;B;Answer;\r\n"
    "é.mp4;4;9,5;Who, then?;Zoë;Bo;bo;\r\n"
    ";;;;;;;\r\n"
    "é.mp4;61,125;70;Why?;;;Rain;\r\n"
)
QUESTIONS = Question("Who, then?", "B", ("Zoë", "Bo")), Question("Why?", "Rain")


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_items(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", f"\ufeff\r\n{LINES.strip()}\r\n  \r\n"),
        ("a.jsonl", LINES.replace("video", "Video").replace("answer", "ANSWER")),
        ("a.json", json.dumps([json.loads(LINES)], indent=2)),
        ("a.csv", SHEET),
        ("A.CSV", f"\ufeff{EUROPEAN}"),
        ("a.csv", f"sep=;\nMy video list\n\n{EUROPEAN}"),
        ("a.csv", SHEET.replace("\n", "\r").replace("61.125,70", "1:01.125,0:01:10")),
        ("a.csv", SHEET.replace(",", ", ").replace(",  ", ", ")),
        ("a.csv", SHEET + "é.mp4,4,9.5\n"),
        ("a.tsv", EUROPEAN.replace(";", "\t").replace("61,", "61.")),
    ],
)
def test_data_as_people_save_it(name, text, read, tmp_path):
    events = (4, 9.5), (61.125, 70)
    assert read(name, text) == [Item("é.mp4", tmp_path / "é.mp4", events, questions=QUESTIONS)]


def test_a_long_cell_and_a_column_that_names_the_event_are_ordinary(read):
    items = read("a.csv", f"video,event,start,end,notes\na,{'x' * 200_000},1,2,\nb,none,,,calm\n")
    assert [item.events for item in items] == [((1, 2),), ()]


def test_rows_with_other_queries_stay_apart(read):
    items = read("a.csv", 'video,query,events\na,cat,"[[1, 2]]"\na,dog,"[[3, 4]]"\n')
    assert [(item.query, item.events) for item in items] == [("cat", ((1, 2),)), ("dog", ((3, 4),))]


def test_every_bad_row_and_missing_video_is_named_at_once(read):
    choice = '{"video": "a", "question": "Which?", "options": %s, "answer": "%s"}'
    causes = {
        "{": "not one JSON object",
        "[]": "expected an object",
        '{"events": []}': '"video" must name a file',
        '{"video": "a", "events": [4, 9]}': '"events" must be a list of',
        '{"video": "a", "events": ["12"]}': '"events" must be a list of',
        '{"video": "a", "events": [[9, 4]]}': "with the start first",
        '{"video": "a", "start": 3}': '"start" and "end" must be',
        '{"video": "a", "start": "1,200", "end": 1300}': "decimals or thousands",
        '{"video": "a", "question": "Why?"}': 'needs its "answer"',
        choice % ('["x", "y"]', "C"): '"answer" must be a letter or one of',
        choice % ('["B", "C"]', "B"): "write (A) or (B)",
        choice % ('"x|y"', "x"): '"options" must be a list in JSON',
    }
    with pytest.raises(DataError) as caught:
        read("a.jsonl", LINES + "\n".join(causes))
    *rows, missing = caught.value.problems
    for number, (problem, cause) in enumerate(zip(rows, causes.values(), strict=True), 2):
        assert f"a.jsonl, line {number}: " in problem and cause in problem
    assert missing.endswith("é.mp4: no such file")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", SHEET.encode("cp1252"), "not UTF-8"),
        ("a.xlsx", b"PK", "save its sheet as CSV"),
        ("a.csv", "file,start,end\na,1,2", 'no row names a column "video"'),
        ("a.csv", "video,from,to\na,1,2", "nothing to score.*found video, from, to"),
        ("a.csv", "video,start,Start,end\na,1,2,3", '"start" is there twice'),
        ("a.csv", "video,start,end\na,1,5,2,5", "row 2: more cells than the header"),
        ("a.csv", 'video,query\na,"cat\nb,dog', "row 2 has a stray or unclosed quotation"),
        ("a.csv", "video,question,a,b,c,answer\na,Who?,x,,z,C", "none blank"),
        ("a.csv", "video,caption event\na,Rain falls.", 'no "caption"'),
        ("a.csv", "video;start;end\na;0,5;1.200", "1.200 may hold decimals or thousands"),
        ("a.csv", "video,start,end\n", "no rows"),
        ("a.csv", SHEET.replace("start,end", "Start time,End time"), 'rename "start_time"'),
        ("a.jsonl", LINES.replace("events", "event"), 'rename "event"'),
        ("a.csv", SHEET.replace("option a,option b", "option 1,option 2"), 'rename "option_1"'),
        ("a.csv", SHEET.replace("option ", "answer "), 'rename "answer_a"'),
        ("a.parquet", LINES, "not a Parquet file"),
        ("a.jsonl", LINES.replace("70", "9" * 400), '"events" must be a list of'),
        ("a.jsonl", LINES.replace("70", "9" * 5000), "not one JSON object"),
        ("a.jsonl", LINES.replace("é", "\\u0000"), '"video" must name a file'),
        ("a.csv", "video,things\na,2.5", '"things" must be a whole number'),
        ("a.csv", "video,things\na,2\na,3.0", 'another number of "things"'),
        ("a.json", LINES * 2, "must end in .jsonl"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, cause, read):
    with pytest.raises(DataError, match=cause):
        read(name, content)


ASKED = Question("How many?", "B", ("One", "Two"), "count")
TOLD = {"group": "DREAM/x", "caption": "Rain.", "caption_events": ("It rains.",)}
DREAM = {"vid": 7, "dataset": "DREAM/x", "extra_info": {"events": ["It rains."]}}
MLVU = {"question": "How many?", "candidates": ["One", "Two"]}
MLVU_COPY = {"question": "How many?\n(A) One\n(B) Two\n", "answer": "B", "task_type": "count"}
VIDEO_MME = {"video_id": "001", "videoID": "7", "duration": "short", "task_type": "count"}
PUBLIC = [
    ("hivau", {"video": "7", "label": ["Arson"], "events": [[1, 2]]}, {"events": ((1, 2),)}),
    (
        "videomme",
        VIDEO_MME | {"question": "How many?", "options": ["A. One", "B. Two"], "answer": "B"},
        {"group": "short", "questions": (ASKED,)},
    ),
    (
        "mlvu",
        MLVU | {"video": "7.mp4", "answer": "Two", "question_type": "count"},
        {"questions": (ASKED,)},
    ),
    ("mlvu", MLVU | MLVU_COPY | {"video_name": "7.mp4"}, {"questions": (ASKED,)}),
    (
        "vdc",
        {"video_name": "7", "qa_list": [{"question": "Why?", "answer": "Rain"}]},
        {"questions": QUESTIONS[1:]},
    ),
    ("dream", DREAM | {"messages": [{"content": [{"reference": "Rain."}]}]}, TOLD),
    ("dream", DREAM | {"text": {"response": "Rain."}}, TOLD),
]


@pytest.mark.parametrize(("layout", "row", "expected"), PUBLIC)
def test_a_public_layout_maps_onto_the_simple_one(layout, row, expected, read, tmp_path):
    (tmp_path / "below").mkdir()
    (video := tmp_path / "below/7.MKV").touch()
    write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    [item] = read("a.jsonl", json.dumps(row), layout=layout)
    assert item == Item(item.video, video, **expected)
    assert read_items(tmp_path / "a.parquet", layout=layout) == [item]
    with pytest.raises(DataError, match=f"line 1: not a row of {layout}: it has no "):
        read("a.jsonl", LINES, layout=layout)


def test_hivau_leaves_out_normal_videos_and_takes_no_namesake(read, tmp_path):
    rows = {"Fire": {"label": ["Arson"], "events": [[1, 2]]}, "Calm": {"label": [], "events": []}}
    assert [item.video for item in read("a.json", json.dumps(rows), layout="hivau")] == ["Fire"]
    for name in "Fire.mp4", "Fire.avi":
        (tmp_path / name).touch()
    with pytest.raises(DataError, match="Fire may be"):
        read("a.json", json.dumps(rows), layout="hivau")
