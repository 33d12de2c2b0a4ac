"""One of spaCy's pipelines, without entities: `python run_spacy.py PACKAGE TEXT OUT`."""

import sys
from pathlib import Path

import spacy


def parse(package: str, source: str, output: str) -> None:
    nlp = spacy.load(package, exclude=["ner"])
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


if __name__ == "__main__":
    parse(*sys.argv[1:])
