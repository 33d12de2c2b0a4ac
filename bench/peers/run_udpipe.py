"""UDPipe 1 as a process to time: `python run_udpipe.py train|parse|calls ...`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

from ufal import udpipe

# One pass leaves a weak model, but one of full size and speed.
_ONE_PASS = ("epochs=1", "iterations=1", "iterations=1")
_BYTES_PER_CALL = 1 << 18


def train(treebank: str, model: str) -> None:
    reader = udpipe.InputFormat.newConlluInputFormat()
    error = udpipe.ProcessingError()
    reader.setText(Path(treebank).read_text("utf-8"))
    sentences = udpipe.Sentences()
    sentence = udpipe.Sentence()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), *_ONE_PASS, error
    )
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(bytes(trained))


def parse(model: str, source: str, output: str) -> None:
    parser = _Parser(model)
    with Path(output).open("w", encoding="utf-8") as stream:
        stream.writelines(map(parser.parse, _blocks(source)))


def calls(model: str, source: str) -> None:
    """Prints the seconds of a call on each line."""
    parser = _Parser(model)
    for line in Path(source).read_text("utf-8").splitlines():
        print(timeit(partial(parser.parse, line), number=1))


class _Parser:
    def __init__(self, model: str) -> None:
        self.model = udpipe.Model.load(model)  # the pipeline does not keep it alive
        if not self.model:
            sys.exit(f"{model}: this is not a UDPipe 1 model")
        self.pipeline = udpipe.Pipeline(self.model, "tokenize", "", "", "conllu")
        self.error = udpipe.ProcessingError()

    def parse(self, text: str) -> str:
        conllu: str = self.pipeline.process(text, self.error)
        if self.error.occurred():
            sys.exit(self.error.message)
        return conllu


def _blocks(source: str) -> Iterator[str]:
    """Whole lines, each as a paragraph. UDPipe ends a paragraph only at a blank line."""
    block = ""
    with Path(source).open(encoding="utf-8") as stream:
        for line in stream:
            block += line + "\n"
            if len(block) >= _BYTES_PER_CALL:
                yield block
                block = ""
    yield block


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    elif sys.argv[1] == "calls":
        calls(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])
