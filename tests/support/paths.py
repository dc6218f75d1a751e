"""Where the files that tests read are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
MEDIA = ROOT / "tests" / "media"
STORED = ROOT / "tests" / "stored"
