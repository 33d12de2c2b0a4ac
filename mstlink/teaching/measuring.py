"""Opens the teacher's encoder, and measures it and the machine, for the plan."""

from __future__ import annotations

import time
from itertools import islice
from pathlib import Path

import torch

from mstlink.corpora.errors import UsageError
from mstlink.geometry.precision import mixed_precision
from mstlink.geometry.predicting import device_named
from mstlink.geometry.pretrained_encoder import PretrainedEncoder
from mstlink.teaching.options import TeachingOptions
from mstlink.teaching.plan import Sizes
from mstlink.teaching.treebanks import Treebanks
from mstlink.training.geometry.trainer import load_with_encoder

_SENTENCES = 2000  # whose bytes are counted


def sizes_of(treebanks: Treebanks, raw_bytes: int, options: TeachingOptions) -> Sizes:
    """Refuses a teacher that cannot be had."""
    device = device_named(options.device)
    is_trained, is_ready = Path(options.teacher).is_file(), False
    if is_trained:
        if options.teacher_layers:
            raise UsageError("A trained teacher keeps its layers. Leave out --teacher-layers.")
        teacher = load_with_encoder(options.teacher)
        assert teacher.pretrained
        with torch.device("meta"):  # so that no weights are made
            encoder = PretrainedEncoder(teacher.pretrained)
        training = teacher.metadata["training"]
        is_ready = (training["sentences"], training["words"]) in treebanks.sizes
    else:
        if options.teacher_epochs == 0:
            raise UsageError("An encoder must learn to parse. Give --teacher-epochs 1 or more.")
        encoder = PretrainedEncoder.fetch(str(options.teacher))
    layers = encoder.model.config.num_hidden_layers
    n_weights = sum(p.numel() for p in encoder.parameters() if p.requires_grad)
    subwords = encoder.token_counts(encoder.to_ids(treebanks.train[0])).mean()
    sentences = list(islice(treebanks.sentences(), _SENTENCES))
    word_bytes = sum(len(s.text.encode()) + 1 for s in sentences) / sum(map(len, sentences))
    return Sizes(
        gold_words=treebanks.n_words,
        teacher_words=treebanks.n_teacher_words,
        raw_words=int(raw_bytes / word_bytes),
        layers=layers,
        layer_operations=float(2 * n_weights / layers * subwords),
        is_trained=is_trained,
        is_ready=is_ready,
        flops=_flops(device, options.jobs),
        core_flops=_flops(torch.device("cpu"), 1, in_16_bits=False),
        has_gpu=device.type != "cpu",
    )


def _flops(device: torch.device, threads: int, in_16_bits: bool = True) -> float:
    """The best of several products of the size that an encoder's layers have."""
    torch.set_num_threads(threads)
    inputs, weights = torch.ones(512, 768, device=device), torch.ones(768, 3072, device=device)
    times = []
    with mixed_precision(device) if in_16_bits else torch.no_grad():
        for _ in range(10):
            start = time.perf_counter()
            (inputs @ weights)[0, 0].item()
            times.append(time.perf_counter() - start)
    return 2 * inputs.numel() * weights.shape[1] / min(times)
