"""The encoder of the pretrained Whisper-tiny, on 30 seconds of sound. Needs `pip install transformers`."""

import torch
from transformers import WhisperModel


def Model() -> torch.nn.Module:
    return WhisperModel.from_pretrained("openai/whisper-tiny").encoder.eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(1, 80, 3000)]
