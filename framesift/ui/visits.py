"""Every open visit, and the deleting of old ones."""

import atexit
import secrets
import tempfile
import threading
import time
from pathlib import Path
from shutil import rmtree

from .clip import new_folder
from .runtime import Runtime
from .visit import Visit

KEEP_SECONDS = 3600
TIDY_SECONDS = 60
MOST_VISITS = 200


class Visits:
    """A visit is known by a secret that only its own tab is told."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.folder = Path(tempfile.mkdtemp(prefix="framesift-")).resolve()
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()
        atexit.register(rmtree, self.folder, ignore_errors=True)
        threading.Thread(target=self._keep_tidy, daemon=True).start()

    def begin(self) -> str:
        """Open a visit and return its secret."""
        secret, visit = secrets.token_hex(16), Visit(new_folder(self.folder), self.runtime)
        with self._lock:
            self._visits[secret] = visit
        self.tidy()
        return secret

    def find(self, secret: str) -> Visit | None:
        if visit := self._visits.get(secret):
            visit.last_seen = time.monotonic()
        return visit

    def leave(self, session: str | None) -> None:
        """Stop a closed tab's work. Its files stay a while, as it may only have lost its line."""
        with self._lock:
            left = [visit for visit in self._visits.values() if visit.session == session]
        for visit in left:
            with visit.lock:
                visit.stop()

    def tidy(self) -> None:
        """Delete the visits that have been idle too long, and the idlest if there are too many."""
        with self._lock:
            newest_first = sorted(self._visits.items(), key=lambda item: -item[1].last_seen)
            ended = [
                self._visits.pop(secret)
                for rank, (secret, visit) in enumerate(newest_first)
                if rank >= MOST_VISITS or time.monotonic() - visit.last_seen > KEEP_SECONDS
            ]
        for visit in ended:
            visit.delete()

    def _keep_tidy(self) -> None:
        while True:
            time.sleep(TIDY_SECONDS)
            self.tidy()
