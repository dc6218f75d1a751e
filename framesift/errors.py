"""The failures that framesift explains in one line."""


class FramesiftError(Exception):
    """A failure whose message is fit to show to a user."""


class InputError(FramesiftError, ValueError):
    """An argument, setting or data file is wrong. Any other ValueError is a fault of ours."""


class VideoError(FramesiftError):
    """A file cannot be used as a video. The message names the file and the cause."""


class ModelError(FramesiftError):
    """A model cannot be loaded or run. The message names the model and what to do."""


class ServerUnusableError(ModelError):
    """A chat server is down or set up wrongly, so that another request would fail the same way."""
