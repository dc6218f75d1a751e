"""The frozen captioner of section 3.4: how well it predicts a caption from weighted frames."""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ..analysis import Video
from ..errors import ModelError
from ..prompt import MAX_PIXELS
from ..runs.features import DiskCache
from ..runs.plans import model_identity
from ..video import fit_area
from ..vlm import CAPTION_PROMPTS, Request
from ..vlm.checkpoint import load_checkpoint
from ..vlm.codec import Codec
from ..vlm.local import LocalModel
from ..vlm.vision import REUSABLE_TYPES, as_encoder_output, encode_frames, image_options, unpack
from .frozen import frame_files


class Captioner:
    """A vision-language model whose weights never change.

    Args:
        name: A Qwen-VL or SmolVLM, on the Hub or in a folder.
        folder: The disk cache, in which it keeps each frame's features.
        max_pixels: The area to which frames are shrunk.

    Raises:
        ModelError: It cannot be loaded, or is of another family.
    """

    def __init__(self, name: str, folder: Path, *, max_pixels: int = MAX_PIXELS) -> None:
        self.name = name
        self.max_pixels = max_pixels
        self.network, self._processor = load_checkpoint(name)
        family = self.network.config.model_type
        if family not in REUSABLE_TYPES:
            raise ModelError(f"The captioner must be a Qwen-VL or SmolVLM; {name} is a {family}.")
        self.network.eval().requires_grad_(False)
        self._options = image_options(family, self._processor.image_processor, max_pixels)
        self._codec = Codec(self._processor, self._options, max_pixels)
        self._lead = " " if family == "smolvlm" else ""  # its prompt ends in "Assistant:"
        self._cache = DiskCache(folder, f"{model_identity(name)} {self.network.dtype}")
        self._files: WeakKeyDictionary[Video, dict[int, Path]] = WeakKeyDictionary()

    def as_writer(self) -> LocalModel:
        """Return the same weights as a model that answers, to write missing captions."""
        return LocalModel(self.name, self.network, self._processor, max_pixels=self.max_pixels)

    def token_losses(
        self, video: Video, indices: Sequence[int], caption: str, weights: Tensor | None = None
    ) -> Tensor:
        """Eq. 8: return the cross-entropy of each token of the caption, after these frames.

        With `weights`, every frame's features are replaced by their weighted sum (Eq. 7).
        """
        device = self.network.device
        frames = self._features(video, indices)
        if weights is not None:
            fused = torch.tensordot(weights.to(device), frames.float(), dims=1)
            frames = fused.to(frames.dtype).expand_as(frames)

        target = torch.tensor(self._tokens(caption), device=device)
        inputs = self._inputs(video, indices, target)
        logits = self.network(
            **inputs,
            mm_encoder_outputs={"image": as_encoder_output(list(frames))},
            logits_to_keep=len(target),
            use_cache=False,
        ).logits[0]
        return functional.cross_entropy(logits.float(), target, reduction="none")

    def _inputs(self, video: Video, indices: Sequence[int], target: Tensor) -> dict[str, Tensor]:
        """Return the prompt and all but the last token of the caption: each predicts the next."""
        # The prompt depends only on the frames' size and times, so none need be decoded.
        blanks = [Image.new("RGB", fit_area(video.header.size, self.max_pixels))] * len(indices)
        times = video.timeline.times[list(indices)].tolist()
        request = Request(blanks, times, CAPTION_PROMPTS["detailed"])
        prompt = self._codec.encode_without_pixels([request])
        inputs = {name: torch.tensor(array, device=target.device) for name, array in prompt.items()}

        given = target[None, :-1]
        tails = {
            "input_ids": given,
            "attention_mask": torch.ones_like(given),
            "mm_token_type_ids": torch.zeros_like(given),
        }
        for name in tails.keys() & inputs.keys():
            inputs[name] = torch.cat([inputs[name], tails[name]], dim=1)
        return inputs

    def _tokens(self, caption: str) -> list[int]:
        """A caption is plain text, even where it spells a control token."""
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return list(self._processor.tokenizer.encode(self._lead + caption, **options))

    def _features(self, video: Video, indices: Sequence[int]) -> Tensor:
        """Return (frame, level, token, channel). Only frames not met before are decoded."""
        files = self._files.setdefault(video, {})
        new = [index for index in indices if index not in files]
        images = video.images(new, max_pixels=self.max_pixels) if new else []
        files.update(zip(new, frame_files(self._cache, images, self._encode), strict=True))
        return torch.stack([unpack(files[i].read_bytes(), self.network.device) for i in indices])

    @torch.inference_mode()
    def _encode(self, images: list[Image.Image]) -> list[bytes]:
        return encode_frames(self.network, self._processor.image_processor, images, self._options)
