"""A ZeroGPU Space without one: the real `spaces` package, a stub scheduler, and the CPU as GPU.

Run as a module, this starts app.py. Imitating CUDA, packing weights, forking and pickling are real.
"""

import gc
import json
import os
import runpy
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

GRANT = {"idle": True, "nvidiaIndex": 0, "nvidiaUUID": "", "allowToken": "granted"}


class Scheduler(ThreadingHTTPServer):
    """Notes each call for a GPU, and gives it the `verdict`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.workers = []
        self.reset()

    def reset(self):
        self.verdict, self.calls = "grant", []
        self.called, self.released = threading.Event(), threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        scheduler, url = self.server, urlsplit(self.path)
        fields = dict(parse_qsl(url.query))
        if url.path == "/schedule":
            scheduler.calls.append(fields)
            scheduler.called.set()
            return self.schedule(scheduler.verdict)
        if url.path == "/allow":
            scheduler.workers.append(fields["pid"])
        elif url.path == "/release":
            scheduler.released.set()
        return self.reply("{}")

    def schedule(self, verdict):
        if verdict == "grant":
            self.reply(json.dumps(GRANT))
        elif verdict == "no quota":
            self.reply(json.dumps({"left": 3, "wait": 3600}), status=429)
        else:
            self.reply("event: ping\n\n", kind="text/event-stream")
            time.sleep(0.5)  # the client reads one event from each chunk
            self.wfile.write(f"event: {verdict}\ndata: {json.dumps(GRANT)}\n\n".encode())

    def reply(self, text, status=200, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def settings(scheduler, folder):
    """Return the environment of a Space that keeps its files in `folder`."""
    return {
        "SPACES_ZERO_GPU": "true",
        "SPACES_ZERO_DEVICE_API_URL": scheduler.url,
        "CUDA_VISIBLE_DEVICES": "",
        "TMPDIR": str(folder),
        "ZEROGPU_OFFLOAD_DIR": str(folder / "weights"),
        "ZEROGPU_MMAP_AUTOPRUNE_PATTERN": "nothing",  # or it deletes weights from the Hub cache
        "PYTHONUNBUFFERED": "1",
    }


def use_cpu_as_gpu(folder):
    """Give each worker the weights on the CPU. A file in `folder` makes it slow, or full."""
    import torch
    from spaces.zero import torch as zero
    from spaces.zero.torch.patching import cuda_aliases

    pack, weights = zero.pack, []

    def keep_and_pack():
        weights.extend(cuda_aliases.items())
        gc.disable()  # so that every worker inherits used decoders
        return pack()

    def misbehave(*_):
        if (folder / "full").exists():
            raise torch.OutOfMemoryError
        if (folder / "slow").exists():
            time.sleep(0.2)

    def move(callback):
        gc.collect()  # as is bound to happen in a worker, sooner or later
        for placeholder, weight in weights:
            placeholder.data = weight
        torch.nn.modules.module.register_module_forward_pre_hook(misbehave)

    zero.pack, zero.init, zero.move = keep_and_pack, lambda uuid: None, move


if __name__ == "__main__":
    use_cpu_as_gpu(Path(os.environ["TMPDIR"]))
    runpy.run_path("app.py", run_name="__main__")
