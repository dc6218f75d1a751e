"""Run commands with a scripted model. With DIE set, process 1 is killed at its second video."""

import json
import os
import signal
import sys

from framesift.cli import evaluating, main
from tests.support.scripted_models import Scripted, witness


def reply(request):
    if os.environ.get("DIE") and os.environ["RANK"] == "1" and len(model.requests) > 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return f"{witness(request)} (process {os.environ['RANK']}, {os.environ['LAUNCH']})"


if __name__ == "__main__":
    model = Scripted(reply)
    evaluating.load_model = lambda name: model
    sys.exit(max(main(command) for command in json.loads(sys.argv[1])))
