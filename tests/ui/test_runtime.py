"""The runtime that runs networks in the server's own process."""

import threading
from concurrent.futures import ThreadPoolExecutor

from framesift.backbones import Embedder
from framesift.ui import Runtime


def test_a_download_holds_up_no_other_network():
    is_downloading, has_downloaded = threading.Event(), threading.Event()

    def embed(network, _frames):
        if network == "siglip":
            is_downloading.set()
            has_downloaded.wait()

    runtime = Runtime()
    runtime.embedder = Embedder(embed)
    with ThreadPoolExecutor() as threads:
        try:
            threads.submit(runtime.load_network, "siglip")
            is_downloading.wait()
            assert threads.submit(runtime.seconds_to_embed, "resnet18", 100).result(120) > 0
        finally:
            has_downloaded.set()
