"""Every open visit, and the deleting of old ones."""

import secrets
import threading
import time
from collections.abc import Callable

from . import storage
from .limits import Limits
from .room import NoRoomError, Room, return_freed_memory
from .runtime import Runtime
from .visit import Visit

MOST_VISITS = 200
TIDY_SECONDS = 30
UPLOAD_SECONDS = 120  # from an upload's last byte to the action or call that takes it
AWAY_SECONDS = 600  # a tab that is on show is heard from every minute


class Visits:
    """A visit is known by a secret that only its own tab is told."""

    def __init__(self, runtime: Runtime, limits: Limits) -> None:
        self.runtime = runtime
        self.room = Room(limits, evict=lambda: self._end_idlest(_has_gone_with_video))
        self.folder = storage.new_folder(storage.root())
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._keep_tidy, daemon=True).start()

    def begin(self) -> str:
        """Open a visit and return its secret. A crowd never ends one that is in use."""
        if len(self._visits) >= MOST_VISITS and not self._end_idlest(_is_unused):
            raise NoRoomError(
                f"The server is at its limit of {MOST_VISITS} visitors. Try again later."
            )
        secret = secrets.token_hex(16)
        visit = Visit(storage.new_folder(self.folder), self.runtime, self.room)
        with self._lock:
            self._visits[secret] = visit
        return secret

    def find(self, secret: str) -> Visit | None:
        if visit := self._visits.get(secret):
            visit.last_seen, visit.is_closed = time.monotonic(), False
        return visit

    def leave(self, session: str | None) -> None:
        """Stop a closed tab's work. Its files stay a while, as it may only have lost its line."""
        with self._lock:
            left = [visit for visit in self._visits.values() if visit.session == session]
        for visit in left:
            with visit.lock:
                visit.is_closed = True
                visit.stop()

    def tidy(self) -> None:
        """Delete the visits that have been idle too long, and the uploads that have been taken."""
        keep_seconds = self.room.limits.keep_minutes * 60
        while self._end_idlest(lambda visit: _idle_seconds(visit) > keep_seconds):
            pass
        storage.delete_uploads(older_than_seconds=min(UPLOAD_SECONDS, keep_seconds))
        self.room.measure_disk()
        return_freed_memory()

    def _end_idlest(self, may_end: Callable[[Visit], bool]) -> bool:
        with self._lock:
            candidates = [secret for secret, visit in self._visits.items() if may_end(visit)]
            if not candidates:
                return False
            visit = self._visits.pop(min(candidates, key=lambda s: self._visits[s].last_seen))
        visit.delete()
        return True

    def _keep_tidy(self) -> None:
        while True:
            time.sleep(TIDY_SECONDS)
            self.tidy()


def _idle_seconds(visit: Visit) -> float:
    return time.monotonic() - visit.last_seen


def _has_gone(visit: Visit) -> bool:
    return visit.is_closed or _idle_seconds(visit) > AWAY_SECONDS


def _has_gone_with_video(visit: Visit) -> bool:
    return visit.clip is not None and _has_gone(visit)


def _is_unused(visit: Visit) -> bool:
    is_empty = visit.clip is None and not visit.is_uploading
    return is_empty or _has_gone(visit)
