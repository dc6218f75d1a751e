import numpy as np
import pytest
import torch

from framesift.backbones import embed
from framesift.backbones.encoder import TextEncoder


@pytest.mark.parametrize("text", ["a cat", "one two three " * 9 + "zebra", "x" * 99 + "z"])
def test_every_letter_of_a_long_text_is_read(text):
    read = []

    def encode(tokens):
        read.append(bytes(tokens[0].tolist()).decode())
        return torch.ones(1, 4)

    TextEncoder(lambda text: torch.tensor([list(text.encode())[:16]]), encode).embed(text)
    assert "".join(read) == text


def test_siglip_reads_the_end_of_a_long_question():
    start = "In the part of this video that I am thinking of, which comes late, " * 8
    zebra, piano = embed("siglip", [start + "is there a zebra?", start + "is there a piano?"])
    assert not np.allclose(zebra, piano, atol=1e-3)
