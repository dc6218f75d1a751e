"""Public benchmarks' rows, as rows of the simple format. None leaves a row out."""

from collections.abc import Callable

from .rows import Fields


def hivau(row: Fields) -> Fields | None:
    """Normal videos have events too, but no label, and the InfoShot paper leaves them out."""
    return {"video": row["video"], "events": row["events"]} if row["label"] else None


def videomme(row: Fields) -> Fields:
    question = {name: row[name] for name in ("question", "options", "answer")}
    return {"video": row["videoid"], "group": row["duration"], "task": row["task_type"], **question}


def mlvu(row: Fields) -> Fields:
    """lmms-eval's copy renames two fields, and repeats the options below the question."""
    return {
        "video": row.get("video_name") or row["video"],
        "task": row.get("task_type") or row["question_type"],
        "question": row["question"].partition("\n(A) ")[0],
        "options": row["candidates"],
        "answer": f"({row['answer']})" if "video_name" in row else row["answer"],
    }


def vdc(row: Fields) -> Fields:
    return {"video": row["video_name"], "questions": row["qa_list"]}


def dream(row: Fields) -> Fields:
    """The reference caption is a chat's last message or, in the older layout, a response."""
    is_chat = "messages" in row
    caption = row["messages"][-1]["content"][0]["reference"] if is_chat else row["text"]["response"]
    return {
        "video": str(row["vid"]),
        "group": row["dataset"],
        "caption": caption,
        "caption_events": row["extra_info"]["events"],
    }


LAYOUTS: dict[str, Callable[[Fields], Fields | None]] = {
    layout.__name__: layout for layout in (hivau, videomme, mlvu, vdc, dream)
}
