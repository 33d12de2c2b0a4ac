"""A highway BiLSTM over words, characters, tags and features (Qi et al. 2018)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Columns
from mstlink.embeddings.forms import link_form
from mstlink.geometry.architecture import Architecture, Hyperparameters
from mstlink.geometry.batching import PaddedBatch
from mstlink.geometry.layers import Reversal

_PAD = 0  # also the root's ID, though its vector is learned separately
_UNKNOWN = 1
_FIRST_ID = 2
_MAX_ITEMS = 24
# Each input's column, how a string is split into items, and the minimum count of an item.
_INPUTS: Mapping[str, tuple[str, Callable[[str], Sequence[str]], int]] = {
    "word": ("form", lambda form: [form.lower()], 7),
    "lemma": ("lemma", lambda lemma: [lemma.lower()], 7),
    "upos": ("upos", lambda tag: [tag], 1),
    "xpos": ("xpos", lambda tag: tag.split("+")[-_MAX_ITEMS:], 1),
    "feats": ("feats", lambda feats: feats.split("|")[:_MAX_ITEMS], 1),
    "letter": ("form", lambda form: form[:8] + form[8:][8 - _MAX_ITEMS :], 2),
}


def vocabularies_of(columns: Columns) -> dict[str, list[str]]:
    vocabularies = {}
    for name, (field, split, min_count) in _INPUTS.items():
        counts = Counter(item for string in columns[field].strings() for item in split(string))
        vocabularies[name] = [item for item, count in counts.most_common() if count >= min_count]
    return vocabularies


class BiLSTM(nn.Module):
    pretrained: Tensor

    def __init__(
        self,
        architecture: Architecture,
        vocabularies: Mapping[str, Sequence[str]],
        hyperparameters: Hyperparameters,
    ) -> None:
        super().__init__()
        self._ids = {
            name: {item: number for number, item in enumerate(items, _FIRST_ID)}
            for name, items in vocabularies.items()
        }
        widths = {
            "word": architecture.word_dim,
            "lemma": architecture.word_dim,
            "letter": architecture.char_dim,
        }
        self.tables = nn.ModuleDict(
            {
                name: nn.Embedding(
                    len(vocabularies[name]) + _FIRST_ID,
                    widths.get(name, architecture.tag_dim),
                    _PAD,
                )
                for name in _INPUTS
            }
        )
        self.letters = nn.LSTM(
            architecture.char_dim, architecture.char_hidden_dim, batch_first=True
        )
        self.attention = nn.Linear(architecture.char_hidden_dim, 1, bias=False)
        self.from_letters = nn.Linear(
            architecture.char_hidden_dim, architecture.projection_dim, bias=False
        )
        width = 2 * architecture.word_dim + 2 * architecture.tag_dim + architecture.projection_dim
        if architecture.pretrained_dim:
            rows = len(vocabularies["pretrained"]) + _FIRST_ID
            self.register_buffer("pretrained", torch.zeros(rows, architecture.pretrained_dim))
            self.from_pretrained = nn.Linear(
                architecture.pretrained_dim, architecture.projection_dim, bias=False
            )
            width += architecture.projection_dim
        self.root = nn.Parameter(torch.randn(width) / width**0.5)
        self.dropped = nn.Parameter(torch.randn(width) / width**0.5)  # replaces a dropped word
        self.width = 2 * architecture.hidden_dim
        sizes = [width, *[self.width] * (architecture.layers - 1)]
        self.rightward, self.leftward = (
            nn.ModuleList(nn.LSTM(n, architecture.hidden_dim, batch_first=True) for n in sizes)
            for _ in range(2)
        )
        self.highways = nn.ModuleList(nn.Linear(n, 2 * self.width) for n in sizes)
        self.dropout = nn.Dropout(hyperparameters.dropout)
        self._word_dropout = hyperparameters.word_dropout

    def set_pretrained(self, vectors: Array) -> None:
        self.pretrained[_FIRST_ID:] = torch.from_numpy(vectors / max(float(vectors.std()), 1e-6))

    def to_ids(self, columns: Columns) -> dict[str, tuple[Array, Array]]:
        """For each input, a row of item IDs for each distinct string, and each word's row."""
        inputs = {}
        for name, (field, split, _) in _INPUTS.items():
            values, rows = columns[field].distinct()
            items = [[self._ids[name].get(i, _UNKNOWN) for i in split(s)] for s in values.strings()]
            table = np.zeros((len(items), max(map(len, items))), np.int64)
            for row, ids in zip(table, items, strict=True):
                row[: len(ids)] = ids
            inputs[name] = table, rows
        if pretrained_ids := self._ids.get("pretrained"):
            values, rows = columns["form"].distinct()
            forms = map(link_form, values.strings())
            vector_ids = [
                [pretrained_ids.get(form) or pretrained_ids.get(form.lower(), _UNKNOWN)]
                for form in forms
            ]
            inputs["pretrained"] = np.array(vector_ids), rows
        return inputs

    def token_counts(self, inputs: Mapping[str, tuple[Array, Array]]) -> Array:
        return np.ones(len(inputs["word"][1]), np.int64)

    def forward(self, inputs: Mapping[str, tuple[Array, Array]], batch: PaddedBatch) -> Tensor:
        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(self.root.device)

        def items(name: str) -> Tensor:
            table, rows = inputs[name]
            return tensor(table[batch.pad(rows)])

        word, lemma, upos, xpos, feats = (
            self.tables[n](items(n)).sum(2) for n in list(_INPUTS)[:5]
        )
        spellings, spelling_index = np.unique(batch.pad(inputs["letter"][1]), return_inverse=True)
        vectors = [word, lemma, upos + xpos, feats]
        vectors.append(
            self._encode_characters(tensor(inputs["letter"][0][spellings]))[tensor(spelling_index)]
        )
        if "pretrained" in inputs:
            vectors.append(self.from_pretrained(self.pretrained[items("pretrained")[:, :, 0]]))
        joined = torch.cat(vectors, 2)[:, 1:]
        if self.training:
            is_dropped = torch.rand_like(joined[:, :, :1]) < self._word_dropout
            joined = torch.where(is_dropped, self.dropped, joined)
        states = torch.cat([self.root.expand(len(joined), 1, -1), joined], 1)
        reverse = Reversal(tensor(batch.lengths), batch.words.shape[1])
        for right, left, highway in zip(self.rightward, self.leftward, self.highways, strict=True):
            states = self.dropout(states)
            gate, carried = highway(states).chunk(2, 2)
            recurrent = torch.cat([right(states)[0], reverse(left(reverse(states))[0])], 2)
            states = recurrent + gate.sigmoid() * carried.tanh()
        return states

    def _encode_characters(self, characters: Tensor) -> Tensor:
        """Each word's vector from its characters: a gated sum of the states of a one-way LSTM."""
        states, _ = self.letters(self.dropout(self.tables["letter"](characters)))
        gates = self.attention(self.dropout(states)).sigmoid() * (characters != _PAD)[:, :, None]
        vectors: Tensor = self.from_letters(self.dropout((states * gates).sum(1)))
        return vectors
