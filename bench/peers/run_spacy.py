"""One of spaCy's pipelines, without entities: `python run_spacy.py parse|calls MODEL ...`."""

import sys
from functools import partial
from pathlib import Path
from timeit import timeit

import spacy


def parse(model: str, source: str, output: str) -> None:
    nlp = spacy.load(model, exclude=["ner"])
    with (
        Path(source).open(encoding="utf-8") as lines,
        Path(output).open("w", encoding="utf-8") as out,
    ):
        for paragraph in nlp.pipe(line.strip() for line in lines):
            for sentence in paragraph.sents:
                for word in sentence:
                    head = 0 if word.head == word else word.head.i - sentence.start + 1
                    cells = (
                        word.text,
                        word.lemma_,
                        word.pos_,
                        word.tag_,
                        word.morph,
                        head,
                        word.dep_,
                    )
                    print(word.i - sentence.start + 1, *cells, "_", "_", sep="\t", file=out)
                print(file=out)


def calls(model: str, source: str) -> None:
    """Prints the seconds of a call on each line."""
    nlp = spacy.load(model, exclude=["ner"])
    for line in Path(source).read_text("utf-8").splitlines():
        print(timeit(partial(nlp, line), number=1))


if __name__ == "__main__":
    if sys.argv[1] == "calls":
        calls(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])
