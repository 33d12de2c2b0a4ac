"""Prints digests of what the kernels compute, for comparing one build or CPU with another.

python tests/digests.py [--expect INSTRUCTION_SET] MODEL...
"""

import argparse
import hashlib
from pathlib import Path

import mstlink
from mstlink.kernels.network import instruction_sets

SAMPLE = Path(__file__).parents[1] / "mstlink" / "sample"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--expect")
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    assert arguments.expect in (None, instruction_sets.IN_USE), instruction_sets.IN_USE
    text = (SAMPLE / "text.txt").read_text("utf-8")
    for model in arguments.models:
        pipeline = mstlink.load(model)
        for options in ({}, {"k_best": 3, "confidence": True}):
            conllu = pipeline.parse_to_conllu(text, **options)
            print(Path(model).name, options, hashlib.sha256(conllu.encode()).hexdigest())
    trained = mstlink.train(SAMPLE / "train.conllu", SAMPLE / "dev.conllu", epochs=2)
    print("training", hashlib.sha256(trained.parser.model.weights.values).hexdigest())


if __name__ == "__main__":
    main()
