"""A pretrained Hugging Face encoder in the BiLSTM's place. It reads words only."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from mstlink.corpora.arrays import Array, Ints, bounds_of, owners, run_starts, select_runs
from mstlink.corpora.column import Columns
from mstlink.corpora.errors import MstlinkError
from mstlink.embeddings.forms import link_form
from mstlink.neural.batching import Grid

_MOST_PIECES = 16  # of a word


class PretrainedEncoder(nn.Module):
    """`description` is all that a model file needs to build it again, but for the weights."""

    def __init__(self, description: Mapping[str, Any], model: Any = None) -> None:
        super().__init__()
        self.description = description
        config = transformers.AutoConfig.for_model(**description["config"])
        self.model = model or transformers.AutoModel.from_config(config)
        # Most pieces are never met in a treebank, and stepping their table is a tenth of the work.
        self.model.get_input_embeddings().requires_grad_(False)
        self.width: int = config.hidden_size
        self._room = min(getattr(config, "max_position_embeddings", 512), 512) - 4
        self._tokenizer = Tokenizer.from_str(description["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._ends = self._tokenizer.encode("").ids  # the first stands for the root

    @classmethod
    def fetch(cls, name: str, layers: int | None = None) -> PretrainedEncoder:
        """From a folder, or by name from the model hub. `layers` keeps only the lowest."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            plan = transformers.AutoConfig.from_pretrained(name)
            plan.num_hidden_layers = min(layers or plan.num_hidden_layers, plan.num_hidden_layers)
            model = transformers.AutoModel.from_pretrained(name, config=plan, dtype=torch.float32)
            config = json.loads(model.config.to_json_string())
            encoder = cls(
                {"config": config, "tokenizer": tokenizer.backend_tokenizer.to_str()}, model
            )
        except (OSError, ValueError, AttributeError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise MstlinkError(f"{name}: this encoder cannot be loaded ({cause}).") from error
        if len(encoder._ends) != 2:
            raise MstlinkError(f"{name} does not mark a text's two ends. Give a model like BERT.")
        return encoder

    def number(self, columns: Columns) -> tuple[Array, Ints, Ints]:
        """The pieces of the distinct forms, their bounds, and each word's form."""
        values, forms = columns["form"].distinct()
        texts = [" " + link_form(form)[:200] for form in values.strings()]
        encoded = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        pieces = [one.ids[:_MOST_PIECES] or self._ends[1:] for one in encoded]
        return np.concatenate(pieces), bounds_of(list(map(len, pieces))), forms

    def costs(self, numbered: tuple[Array, Ints, Ints]) -> Array:
        pieces: Array = np.diff(numbered[1])[numbered[2]]
        return pieces

    def forward(self, numbered: tuple[Array, Ints, Ints], grid: Grid) -> Tensor:
        """A word's state is the mean of its pieces'."""
        pieces, bounds, forms = numbered
        rows, columns = np.nonzero(grid.words >= 0)
        chosen, own = select_runs(bounds, forms[grid.words[rows, columns]])
        words, depths = owners(own), np.arange(len(chosen)) - run_starts(own)
        # Where a sentence has too many pieces, each word keeps an equal share of the room.
        fits = np.bincount(rows[words]) <= self._room
        kept = (
            depths < np.where(fits, _MOST_PIECES, max(self._room // columns.max(), 1))[rows[words]]
        )
        row, column = rows[words[kept]], columns[words[kept]]
        sizes = np.bincount(row)
        place = np.minimum(np.arange(len(row)) - run_starts(bounds_of(sizes)), self._room - 1) + 1
        sizes = sizes.clip(max=self._room)
        ids = np.full((len(sizes), sizes.max() + 2), self._ends[1])
        targets = np.full(ids.shape, -1)
        ids[row, place], targets[row, place] = pieces[chosen[kept]], column
        ids[:, 0], targets[:, 0] = self._ends[0], 0
        mask = np.arange(ids.shape[1]) < sizes[:, None] + 2
        device = self.model.device
        ids_, mask_, targets_ = (torch.from_numpy(a).to(device) for a in (ids, mask, targets))
        states = self.model(input_ids=ids_, attention_mask=mask_).last_hidden_state
        shares = targets_[:, None, :] == torch.arange(grid.words.shape[1], device=device)[:, None]
        pooled: Tensor = (shares / shares.sum(2, keepdim=True).clamp(min=1)) @ states
        return pooled
