"""A pretrained Hugging Face encoder that replaces the BiLSTM. It reads only word forms."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from mstlink.corpora.arrays import Array, Ints, bounds_of, run_indices, run_starts, select_runs
from mstlink.corpora.column import Columns
from mstlink.corpora.errors import MstlinkError, warn
from mstlink.embeddings.forms import link_form
from mstlink.geometry.batching import PaddedBatch
from mstlink.geometry.encoder_config import config_of, with_lowest_layers, without_code

_MAX_SUBWORDS = 16  # for each word


class PretrainedEncoder(nn.Module):
    """`description` holds the configuration and tokenizer, from which a model file rebuilds it."""

    def __init__(self, description: Mapping[str, Any], model: Any = None) -> None:
        super().__init__()
        self.description = description
        config = config_of(description["config"])
        self.model = model or transformers.AutoModel.from_config(config, trust_remote_code=False)
        # Frozen: few subwords occur in a treebank, and updating them is a tenth of the work.
        self.model.get_input_embeddings().requires_grad_(False)
        self.width: int = config.hidden_size
        self._max_length = min(getattr(config, "max_position_embeddings", 512), 512) - 4
        self._tokenizer = Tokenizer.from_str(description["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._special_ids = self._tokenizer.encode("").ids  # the first serves as the root

    @classmethod
    def fetch(cls, name: str, layers: int | None = None) -> PretrainedEncoder:
        """From a folder, or by name from the model hub. `layers` keeps only the lowest."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            settings = transformers.PreTrainedConfig.get_config_dict(name)[0]
            if not settings:
                raise ValueError("it has no config.json")
            config = config_of(settings)
            if layers:
                config = with_lowest_layers(config, layers)
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, config=config, trust_remote_code=False
            )
            model = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, trust_remote_code=False
            )
            description = {
                "config": without_code(json.loads(model.config.to_json_string())),
                "tokenizer": tokenizer.backend_tokenizer.to_str(),
            }
            encoder = cls(description, model)
        except Exception as error:  # the library's checks of a configuration raise many kinds
            cause = str(error).partition("\n")[0].rstrip(".")
            raise MstlinkError(f"{name}: this encoder cannot be loaded ({cause}).") from error
        if len(encoder._special_ids) != 2:
            raise MstlinkError(f"{name} has no start and end tokens. Give a model like BERT.")
        if "auto_map" in settings:
            warn(f"{name} has code of its own, which is not run. Read as {config.model_type}.")
        return encoder

    def freeze(self, n_layers: int) -> None:
        """Training leaves the lowest layers as they are, and so needs no gradients there."""
        layers = self.model.config.num_hidden_layers
        lists = (
            m for m in self.model.modules() if isinstance(m, nn.ModuleList) and len(m) == layers
        )
        stack = next(lists, None)
        if stack is None or not 0 < n_layers < layers:  # as where all layers share their weights
            return
        first_trained = next(stack[n_layers].parameters())
        for parameter in takewhile(lambda each: each is not first_trained, self.parameters()):
            parameter.requires_grad_(False)

    def to_ids(self, columns: Columns) -> tuple[Array, Ints, Ints]:
        """The subword IDs of the distinct forms, their bounds, and each word's form."""
        values, forms = columns["form"].distinct()
        texts = [" " + link_form(form)[:200] for form in values.strings()]
        encoded = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        subwords = [encoding.ids[:_MAX_SUBWORDS] or self._special_ids[1:] for encoding in encoded]
        return np.concatenate(subwords), bounds_of(list(map(len, subwords))), forms

    def token_counts(self, inputs: tuple[Array, Ints, Ints]) -> Array:
        counts: Array = np.diff(inputs[1])[inputs[2]]
        return counts

    def forward(self, inputs: tuple[Array, Ints, Ints], batch: PaddedBatch) -> Tensor:
        """A word's state is the mean of its subwords' states."""
        subwords, bounds, forms = inputs
        rows, columns = np.nonzero(batch.words >= 0)
        subword_index, word_bounds = select_runs(bounds, forms[batch.words[rows, columns]])
        words = run_indices(word_bounds)
        index_in_word = np.arange(len(subword_index)) - run_starts(word_bounds)
        # Where a sentence has too many subwords, each word keeps at most an equal share of them.
        fits = np.bincount(rows[words]) <= self._max_length
        limits = np.where(fits, _MAX_SUBWORDS, max(self._max_length // columns.max(), 1))
        kept = index_in_word < limits[rows[words]]
        row, column = rows[words[kept]], columns[words[kept]]
        sizes = np.bincount(row)
        position = (
            np.minimum(np.arange(len(row)) - run_starts(bounds_of(sizes)), self._max_length - 1) + 1
        )
        sizes = sizes.clip(max=self._max_length)
        ids = np.full((len(sizes), sizes.max() + 2), self._special_ids[1])
        word_of_token = np.full(ids.shape, -1)
        ids[row, position] = subwords[subword_index[kept]]
        word_of_token[row, position] = column
        ids[:, 0] = self._special_ids[0]
        word_of_token[:, 0] = 0
        mask = np.arange(ids.shape[1]) < sizes[:, None] + 2
        device = self.model.device

        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(device)

        states = self.model(input_ids=tensor(ids), attention_mask=tensor(mask)).last_hidden_state
        word_positions = torch.arange(batch.words.shape[1], device=device)
        in_word = tensor(word_of_token)[:, None, :] == word_positions[:, None]
        pooled: Tensor = (in_word / in_word.sum(2, keepdim=True).clamp(min=1)) @ states
        return pooled
