"""UDPipe 1 as a process to time: `python run_udpipe.py train|parse ...`."""

import sys
from collections.abc import Iterator
from pathlib import Path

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


def parse(model: str, source: str, output: str, format: str, parser_options: str = "") -> None:
    loaded = udpipe.Model.load(model)
    error = udpipe.ProcessingError()
    if not loaded:
        sys.exit(f"{model}: this is not a UDPipe 1 model")
    reader, tagger = ("tokenize", "") if format == "text" else ("conllu", "none")
    pipeline = udpipe.Pipeline(loaded, reader, tagger, parser_options, "conllu")
    with Path(output).open("w", encoding="utf-8") as stream:
        for block in _blocks(source, after_line="\n" if format == "text" else ""):
            stream.write(pipeline.process(block, error))
            if error.occurred():
                sys.exit(error.message)


def _blocks(source: str, after_line: str) -> Iterator[str]:
    """Whole sentences or paragraphs. UDPipe ends a paragraph only at a blank line."""
    block = ""
    with Path(source).open(encoding="utf-8") as stream:
        for line in stream:
            block += line + after_line
            if len(block) >= _BYTES_PER_CALL and block.endswith("\n\n"):
                yield block
                block = ""
    yield block


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])
