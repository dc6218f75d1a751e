"""Every open session, and the deleting of old ones."""

import secrets
import threading
import time
from collections.abc import Callable
from functools import partial

from ..resources import storage
from ..resources.limits import ServerLimits
from ..resources.malloc import return_freed_memory
from ..resources.pool import OverCapacityError, ResourcePool
from ..runtime import Runtime
from .state import Session

MOST_SESSIONS = 200
TIDY_SECONDS = 30
UPLOAD_SECONDS = 120  # from an upload's last byte to the action or call that takes it
AWAY_SECONDS = 600  # a tab that is on show, or uploading, is heard from every minute
GRACE_SECONDS = 10  # for a tab to come back from a reload or a dropped network
LAST_POLL_SECONDS = 1  # a poll may arrive this long after the news that its tab has closed


class SessionStore:
    """The sessions of one server. Each is known by a secret that only its own tab is told."""

    def __init__(self, runtime: Runtime, limits: ServerLimits) -> None:
        self.runtime = runtime
        self.pool = ResourcePool(limits, evict=lambda: self._end_idlest(_has_gone_with_video))
        self.folder = storage.new_folder(storage.root())
        self._sessions: dict[str, Session] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def begin(self) -> str:
        """Open a session and return its secret. A full server first ends one that is unused.

        Raises:
            OverCapacityError: The server is full of sessions that are in use.
        """
        if len(self._sessions) >= MOST_SESSIONS and not self._end_idlest(_is_unused):
            raise OverCapacityError(
                f"The server is at its limit of {MOST_SESSIONS} visitors. Try again later."
            )
        secret = secrets.token_hex(16)
        session = Session(storage.new_folder(self.folder), self.runtime, self.pool)
        with self._lock:
            self._sessions[secret] = session
        return secret

    def find(self, secret: str) -> Session | None:
        """Return a session, and note that its tab is there. None if it has ended."""
        session = self._sessions.get(secret)
        if session:
            session.presence.last_seen = time.monotonic()
            session.presence.is_gone = False
        return session

    def leave(self, gradio_hash: str | None) -> None:
        """Stop the work of a tab whose line has broken, unless it soon comes back."""
        with self._lock:
            sessions = list(self._sessions.values())
        for session in sessions:
            if session.presence.gradio_hash == gradio_hash:
                check = partial(_stop_if_gone, session, gradio_hash, time.monotonic())
                _call_later(GRACE_SECONDS, check)

    def tidy(self) -> None:
        """Delete the sessions that have been idle too long, and the uploads that have ended."""
        keep_seconds = self.pool.limits.keep_minutes * 60
        while self._end_idlest(lambda session: session.presence.idle_seconds > keep_seconds):
            pass
        storage.delete_uploads(older_than_seconds=min(UPLOAD_SECONDS, keep_seconds))
        self.pool.measure_disk()
        return_freed_memory()

    def keep_tidy(self) -> None:
        """Tidy at intervals, until `close`."""
        while not self._closed.wait(TIDY_SECONDS):
            self.tidy()

    def close(self) -> None:
        """End every session, and delete their files."""
        self._closed.set()
        while self._end_idlest(lambda _: True):
            pass
        storage.delete_folder(self.folder)
        # Not at once: a fresh upload may belong to another server in this process.
        last_sweep = partial(storage.delete_uploads, older_than_seconds=UPLOAD_SECONDS)
        _call_later(UPLOAD_SECONDS + storage.FILE_CLOCK_LAG_SECONDS, last_sweep)

    def _end_idlest(self, may_end: Callable[[Session], bool]) -> bool:
        with self._lock:
            candidates = [secret for secret, session in self._sessions.items() if may_end(session)]
            if not candidates:
                return False
            idlest = min(candidates, key=lambda secret: self._sessions[secret].presence.last_seen)
            session = self._sessions.pop(idlest)
        session.delete()
        return True


def _call_later(seconds: float, call: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, call)
    timer.daemon = True
    timer.start()


def _stop_if_gone(session: Session, gradio_hash: str | None, line_broke_at: float) -> None:
    presence = session.presence
    with session.lock:
        has_reloaded = presence.gradio_hash != gradio_hash
        has_polled = presence.last_seen > line_broke_at + LAST_POLL_SECONDS
        if not (has_reloaded or has_polled):
            presence.is_gone = True
            presence.is_owed_work |= session.is_working
            session.stop()


def _has_gone(session: Session) -> bool:
    return session.presence.is_gone or session.presence.idle_seconds > AWAY_SECONDS


def _has_gone_with_video(session: Session) -> bool:
    return session.clip is not None and _has_gone(session)


def _is_unused(session: Session) -> bool:
    is_empty = session.clip is None and not session.presence.is_uploading
    return is_empty or _has_gone(session)
