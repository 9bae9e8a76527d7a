"""Whisper (Radford and others, 2022) on one window of speech: its language, its words and their times."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.ndimage import median_filter
from tokenizers import Tokenizer
from torch.nn.functional import gelu
from transformers import (
    DynamicCache,
    EncoderDecoderCache,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)
from transformers.utils import logging

from analysis.resources import MissingResource
from lelantus.collection.audio import SAMPLE_RATE_HZ
from lelantus.collection.models.device import device, fast_dtype

FRAME_S = 0.02
MAX_TOKENS_PER_S = 25
"""Far above any speech, in any script."""
LOOP_REPEATS = 4
MIN_LOOP_TOKENS = 16


class Piece(NamedTuple):
    """A token, or the few that make up one character."""

    start_s: float
    text: str


@dataclass(frozen=True)
class Decoding:
    pieces: list[Piece]
    log_probability: float
    """The mean over its tokens."""
    no_speech_probability: float
    finished: bool
    """False if it fell into repeating itself, which is left out, or ran out of room."""


class Whisper:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        self._device = device()
        self._dtype = fast_dtype(self._device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        if self._tokenizer.token_to_id("<|startoftranscript|>") is None:
            raise MissingResource(f"{folder} is not a Whisper model. Name one, such as openai/whisper-small.")
        self._spectrogram = WhisperFeatureExtractor.from_pretrained(folder)
        model: Any = WhisperForConditionalGeneration.from_pretrained(folder, dtype=self._dtype)
        self._model = model.to(self._device).eval()
        self._config = config = model.generation_config
        self._languages = {
            name.strip("<|>"): token for name, token in getattr(config, "lang_to_id", {}).items()
        }
        """Empty for a model that knows only English."""
        self._layers = model.model.decoder.layers
        # For a model that names no heads that follow the sound, OpenAI takes the upper half of the decoder.
        self._timing_heads = getattr(config, "alignment_heads", None) or [
            (layer, head)
            for layer in range(len(self._layers) // 2, len(self._layers))
            for head in range(model.config.decoder_attention_heads)
        ]

    @property
    def languages(self) -> list[str]:
        return list(self._languages) or ["en"]

    @torch.inference_mode()
    def encode(self, samples: np.ndarray) -> torch.Tensor:
        """Up to 30 s of sound, as a vector for each frame."""
        return self._model.model.encoder(self._features(samples)).last_hidden_state

    @torch.inference_mode()
    def encode_unpadded(self, samples: np.ndarray) -> torch.Tensor:
        """At a cost in step with its length. It spoils the words, but still tells the language."""
        encoder = self._model.model.encoder
        hidden = gelu(encoder.conv2(gelu(encoder.conv1(self._features(samples, max_length=len(samples))))))
        hidden = hidden.transpose(1, 2) + encoder.embed_positions.weight[: hidden.shape[2]]
        for layer in encoder.layers:
            hidden = layer(hidden, None)
        return encoder.layer_norm(hidden)

    @torch.inference_mode()
    def language_probabilities(self, encoded: torch.Tensor) -> np.ndarray:
        """Of each of `languages`."""
        if not self._languages:
            return np.ones(1)
        logits = self._step([self._config.decoder_start_token_id], encoded)
        return logits[0, list(self._languages.values())].softmax(0).numpy()

    @torch.inference_mode()
    def decode(
        self,
        encoded: torch.Tensor,
        length_s: float,
        language: str,
        task: str,
        still_working: Callable[[], None],
        *,
        may_repeat: bool = True,
    ) -> Decoding:
        """Greedily. `task` is transcribe or translate. Unless it may repeat, no two tokens come twice."""
        config, end = self._config, self._config.eos_token_id
        choices = [self._languages[language], config.task_to_id[task]] if self._languages else []
        prompt = [config.decoder_start_token_id, *choices, config.no_timestamps_token_id]
        room = min(self._model.config.max_target_positions - len(prompt), 10 + MAX_TOKENS_PER_S * length_s)
        banned = torch.tensor(
            [token for token in config.suppress_tokens or [] if token < end], dtype=torch.long
        )
        tokens: list[int] = []
        log_probabilities = []
        with self._watching("q_proj") as queries, self._watching("k_proj") as keys:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
            logits = self._step(prompt, encoded, cache)
            no_speech_probability = logits[0].softmax(0)[config.no_timestamps_token_id - 1].item()
            while True:
                scores = logits[-1, : end + 1].index_fill(0, banned, -torch.inf).log_softmax(0)
                used = [] if may_repeat else [after for one, after in pairwise(tokens) if one == tokens[-1]]
                scores[used] = -torch.inf
                token = int(scores.argmax())
                log_probabilities.append(scores[token].item())
                if token == end or len(tokens) >= room:
                    break
                tokens.append(token)
                if repeated := _repeated_ending(tokens):
                    del tokens[-repeated:]
                    break
                still_working()
                logits = self._step([token], encoded, cache)
        # The query that chose a token attends to where it is spoken. The one after the last marks the end.
        chosen_by = slice(len(prompt) - 1, len(prompt) + len(tokens))
        times_s = self._align(queries, keys, chosen_by, max(int(length_s / FRAME_S), 1)) if tokens else []
        pieces = list(self._pieces(tokens, times_s))
        return Decoding(pieces, float(np.mean(log_probabilities)), no_speech_probability, token == end)

    def _features(self, samples: np.ndarray, **options: Any) -> torch.Tensor:
        features = self._spectrogram(samples, sampling_rate=SAMPLE_RATE_HZ, return_tensors="pt", **options)
        return features.input_features.to(self._device, self._dtype)

    def _step(self, tokens: list[int], encoded: torch.Tensor, cache: Any = None) -> torch.Tensor:
        output = self._model.model.decoder(
            input_ids=torch.tensor([tokens], device=self._device),
            encoder_hidden_states=encoded,
            cache=cache,
            use_cache=cache is not None,
        )
        return self._model.proj_out(output.last_hidden_state[0]).float().cpu()

    @contextmanager
    def _watching(self, projection: str) -> Iterator[dict[int, list[torch.Tensor]]]:
        """What a projection of the cross-attention gives, by layer. Fused attention hides its weights."""
        outputs: dict[int, list[torch.Tensor]] = {layer: [] for layer, _ in self._timing_heads}
        with ExitStack() as hooks:
            for layer, seen in outputs.items():
                module = getattr(self._layers[layer].encoder_attn, projection)
                hook = module.register_forward_hook(lambda _, __, output, seen=seen: seen.append(output[0]))
                hooks.callback(hook.remove)
            yield outputs

    def _align(
        self, queries: dict[int, list], keys: dict[int, list], steps: slice, frames: int
    ) -> list[float]:
        """When each step's token starts, by OpenAI's method: time warping over the heads' attention."""
        width = self._layers[0].encoder_attn.head_dim
        total = 0.0
        for layer, head in self._timing_heads:
            columns = slice(head * width, (head + 1) * width)
            asked, heard = torch.cat(queries[layer])[steps, columns], keys[layer][0][:frames, columns]
            attention = (asked.float() @ heard.float().T / width**0.5).softmax(1).cpu().numpy()
            attention = (attention - attention.mean(0)) / (attention.std(0) + 1e-12)
            total = total + median_filter(attention, size=(1, 7))
        return (_first_frames(np.asarray(total)) * FRAME_S).tolist()

    def _pieces(self, tokens: list[int], times_s: list[float]) -> Iterator[Piece]:
        """The last piece is empty, and marks the end."""
        first = 0
        for last in range(len(tokens)):
            text = self._tokenizer.decode(tokens[first : last + 1])
            if not text.endswith("\ufffd") or last - first >= 7:
                yield Piece(times_s[first], text.replace("\ufffd", ""))
                first = last + 1
        if tokens:
            yield Piece(times_s[-1], "")


def _repeated_ending(tokens: list[int]) -> int:
    """How many of the last tokens only repeat those before them, once there are too many for speech."""
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        repeats = max(LOOP_REPEATS, -(-MIN_LOOP_TOKENS // period))
        if tokens[-period * repeats :] == tokens[-period:] * repeats:
            return period * (repeats - 1)
    return 0


def _first_frames(fit: np.ndarray) -> np.ndarray:
    """Give each row a run of columns, in order, with the greatest sum. Returns where each run starts."""
    totals = np.pad(fit.astype(float).cumsum(1), ((0, 0), (1, 0)))
    best = totals[0]
    gains = []
    for row in totals[1:]:
        gains.append(best - row)
        best = np.maximum.accumulate(gains[-1]) + row
    starts = [fit.shape[1]]
    for gain in reversed(gains):
        starts.append(int(gain[: starts[-1] + 1].argmax()))
    return np.array([0, *starts[:0:-1]])
