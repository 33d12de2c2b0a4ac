"""Tokens, words and sentences, as a trained tokenizer finds them."""

import numpy as np

from mstlink.corpora.column import Column
from mstlink.corpora.reading import read
from mstlink.stages.text.running_text import RunningText
from mstlink.stages.text.tokenizer import Tokenizer


def test_tokens_cut_elsewhere_are_expanded_into_words(pipeline, tmp_path):
    rows = [("1", "vou"), ("2-3", "ao"), ("2", "a"), ("3", "o"), ("4", "rio")]
    sentence = "".join(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in rows)
    (tmp_path / "pt.conllu").write_text(f"{sentence}\n" * 30)
    text = RunningText.of(list(read(tmp_path / "pt.conllu")), no_spaces=False)
    forms, bounds = Column.of(["vou", "ao", "rio"]), np.array([0, 3], np.int32)
    tokenizer = Tokenizer.train(text, no_spaces=False, seed=0)
    assert tokenizer.expand(forms, bounds).strings() == ["vou", "a\to", "rio"]
    assert pipeline.preprocessor.tokenizer.expand(forms, bounds).strings() == forms.strings()
