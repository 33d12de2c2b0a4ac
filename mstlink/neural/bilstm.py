"""Reads words, letters, tags and features into a state for each word (Qi et al. 2018)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Columns
from mstlink.embeddings.forms import link_form
from mstlink.neural.architecture import Architecture, Hyperparameters
from mstlink.neural.batching import Grid

_PAD, _UNKNOWN, _FIRST = 0, 1, 2  # the root reads as padding, and has a vector of its own
_MOST_ITEMS = 24
# Each input's column, how a string becomes its items, and how often an item must be seen.
_INPUTS: Mapping[str, tuple[str, Callable[[str], Sequence[str]], int]] = {
    "word": ("form", lambda form: [form.lower()], 7),
    "lemma": ("lemma", lambda lemma: [lemma.lower()], 7),
    "upos": ("upos", lambda tag: [tag], 1),
    "xpos": ("xpos", lambda tag: tag.split("+")[-_MOST_ITEMS:], 1),
    "feats": ("feats", lambda feats: feats.split("|")[:_MOST_ITEMS], 1),
    "letter": ("form", lambda form: form[:8] + form[8:][8 - _MOST_ITEMS :], 2),
}


def vocabularies_of(columns: Columns) -> dict[str, list[str]]:
    vocabularies = {}
    for name, (field, split, least) in _INPUTS.items():
        counts = Counter(item for string in columns[field].strings() for item in split(string))
        vocabularies[name] = [item for item, count in counts.most_common() if count >= least]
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
        self._numbers = {
            name: {item: number for number, item in enumerate(items, _FIRST)}
            for name, items in vocabularies.items()
        }
        widths = {
            "word": architecture.word,
            "lemma": architecture.word,
            "letter": architecture.letter,
        }
        self.tables = nn.ModuleDict(
            {
                name: nn.Embedding(
                    len(vocabularies[name]) + _FIRST, widths.get(name, architecture.tag), _PAD
                )
                for name in _INPUTS
            }
        )
        self.letters = nn.LSTM(architecture.letter, architecture.letter_state, batch_first=True)
        self.attention = nn.Linear(architecture.letter_state, 1, bias=False)
        self.from_letters = nn.Linear(architecture.letter_state, architecture.mapped, bias=False)
        width = 2 * architecture.word + 2 * architecture.tag + architecture.mapped
        if architecture.pretrained:
            rows = len(vocabularies["pretrained"]) + _FIRST
            self.register_buffer("pretrained", torch.zeros(rows, architecture.pretrained))
            self.from_pretrained = nn.Linear(
                architecture.pretrained, architecture.mapped, bias=False
            )
            width += architecture.mapped
        self.root, self.dropped = (nn.Parameter(torch.randn(width) / width**0.5) for _ in range(2))
        self.width = 2 * architecture.state
        sizes = [width, *[self.width] * (architecture.layers - 1)]
        self.rightward, self.leftward = (
            nn.ModuleList(nn.LSTM(n, architecture.state, batch_first=True) for n in sizes)
            for _ in range(2)
        )
        self.highways = nn.ModuleList(nn.Linear(n, 2 * self.width) for n in sizes)
        self.dropout, self._word_dropout = (
            nn.Dropout(hyperparameters.dropout),
            hyperparameters.word_dropout,
        )

    def set_pretrained(self, vectors: Array) -> None:
        self.pretrained[_FIRST:] = torch.from_numpy(vectors / max(float(vectors.std()), 1e-6))

    def number(self, columns: Columns) -> dict[str, tuple[Array, Array]]:
        """For each input, a row of items for each distinct string, and each word's row."""
        numbered = {}
        for name, (field, split, _) in _INPUTS.items():
            values, rows = columns[field].distinct()
            items = [
                [self._numbers[name].get(i, _UNKNOWN) for i in split(s)] for s in values.strings()
            ]
            table = np.zeros((len(items), max(map(len, items))), np.int64)
            for row, own in zip(table, items, strict=True):
                row[: len(own)] = own
            numbered[name] = table, rows
        if known := self._numbers.get("pretrained"):
            values, rows = columns["form"].distinct()
            forms = map(link_form, values.strings())
            found = [[known.get(form) or known.get(form.lower(), _UNKNOWN)] for form in forms]
            numbered["pretrained"] = np.array(found), rows
        return numbered

    def costs(self, numbered: Mapping[str, tuple[Array, Array]]) -> Array:
        return np.ones(len(numbered["word"][1]), np.int64)

    def forward(self, numbered: Mapping[str, tuple[Array, Array]], grid: Grid) -> Tensor:
        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(self.root.device)

        def items(name: str) -> Tensor:
            table, rows = numbered[name]
            return tensor(table[grid.of(rows)])

        word, lemma, upos, xpos, feats = (
            self.tables[n](items(n)).sum(2) for n in list(_INPUTS)[:5]
        )
        spellings, which = np.unique(grid.of(numbered["letter"][1]), return_inverse=True)
        inputs = [word, lemma, upos + xpos, feats]
        inputs.append(self._spell(tensor(numbered["letter"][0][spellings]))[tensor(which)])
        if "pretrained" in numbered:
            inputs.append(self.from_pretrained(self.pretrained[items("pretrained")[:, :, 0]]))
        joined = torch.cat(inputs, 2)[:, 1:]
        if self.training:
            lost = torch.rand_like(joined[:, :, :1]) < self._word_dropout
            joined = torch.where(lost, self.dropped, joined)
        states = torch.cat([self.root.expand(len(joined), 1, -1), joined], 1)

        # Each sentence is turned round in place, so padding comes last in both directions.
        # PyTorch's own packed sequences are several times slower on a CPU.
        rows, places = np.arange(len(grid.words))[:, None], np.arange(grid.words.shape[1])
        turned = np.where(grid.present, grid.lengths[:, None] - 1 - places, places)
        mirror = tensor((rows * len(places) + turned).ravel())

        def turn(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        for right, left, highway in zip(self.rightward, self.leftward, self.highways, strict=True):
            states = self.dropout(states)
            gate, carried = highway(states).chunk(2, 2)
            recurrent = torch.cat([right(states)[0], turn(left(turn(states))[0].contiguous())], 2)
            states = recurrent + gate.sigmoid() * carried.tanh()
        return states

    def _spell(self, letters: Tensor) -> Tensor:
        """The states of a one-way LSTM, summed under a learned gate. Padding comes after them."""
        states, _ = self.letters(self.dropout(self.tables["letter"](letters)))
        gates = self.attention(self.dropout(states)).sigmoid() * (letters != _PAD)[:, :, None]
        spelled: Tensor = self.from_letters(self.dropout((states * gates).sum(1)))
        return spelled
