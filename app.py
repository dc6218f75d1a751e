"""The entry point of a Hugging Face Space. Elsewhere, `framesift app` does the same."""

from framesift.ui import launch

if __name__ == "__main__":
    launch()
