"""What the experiments on links and clusters share: data, resources, tags and trained rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import mstlink
from mstlink.bench.process import MSTLINK, Usage, measure
from mstlink.bench.result_cache import ResultCache
from mstlink.corpora.column import Column
from mstlink.corpora.io.outputs import open_output
from mstlink.corpora.reading import read_batches
from mstlink.corpora.treebank import Treebank
from mstlink.training.options import TrainingOptions
from mstlink.training.reading import predicted_columns
from mstlink.training.text.tagging import train_morphology
from mstlink.training.trainer import Trainer

_LINKS = "build-link-embeddings"
# Each resource's command. The paper names no number of passes, and word2vec then made one.
RESOURCES = {
    "links": (_LINKS,),
    "links-svd": (_LINKS, "--method", "svd"),
    "links-none": (_LINKS, "--method", "none"),
    "links-paper": (_LINKS, "--cap", "0", "--ns-exponent", "0.75", "--epochs", "1"),
    "brown": ("build-brown-clusters",),
    "vectors": ("build-word-vectors",),
}
_BROWN = {"brown": "brown"}
_BUCKET, _BITS = ({"links": "links", "link_features": name} for name in ("bucket", "bits"))
_COUNTS, _COMPOSED = {"links": "links-none", "link_features": "counts"}, {"links": "links-none"}
_PAPER = {"links": "links-paper", "bucket_value": 1.0, "standardise": False}


@dataclass(frozen=True)
class Row:
    title: str
    options: Mapping[str, Any]  # of training, with a resource's name for its path
    tags: str = "plain"


ROWS = {
    "baseline": Row("Baseline", {}),
    "brown": Row("+ Brown", _BROWN),
    "vectors": Row("+ word embeddings, bit-strings", {"word_vectors": "vectors"}),
    "vector-buckets": Row(
        "+ word embeddings, buckets", {"word_vectors": "vectors", "vector_features": "bucket"}
    ),
    "bucket": Row("+ bucket", _BUCKET),
    "bits": Row("+ bit-string", _BITS),
    "paper-bucket": Row("+ bucket, the paper's recipe", _PAPER | {"link_features": "bucket"}),
    "svd-bits": Row("+ bit-string, by SVD", _BITS | {"links": "links-svd"}),
    "counts": Row("+ counts", _COUNTS),
    "links": Row("+ composed", _COMPOSED),
    "brown-bucket": Row("+ Brown + bucket", _BROWN | _BUCKET),
    "brown-bits": Row("+ Brown + bit-string", _BROWN | _BITS),
    "brown-counts": Row("+ Brown + counts", _BROWN | _COUNTS),
    "best": Row("+ Brown + composed", _BROWN | _COMPOSED),
    "everything": Row("The same, with Brown in the tagger", _BROWN | _COMPOSED, "brown"),
}
FAMILIES = (
    "baseline",
    "brown",
    "vectors",
    "vector-buckets",
    "bucket",
    "paper-bucket",
    "bits",
    "counts",
    "links",
)


@dataclass(frozen=True)
class Study:
    out: Path
    splits: Mapping[str, Path]  # train, dev, test and perhaps ood and ood-dev
    corpus: Sequence[Path]
    punct: str = "ud"
    clusters: int = 1000
    jobs: int = 1

    @cached_property
    def cache(self) -> ResultCache:
        settings = {"splits": list(self.splits), "punct": self.punct, "clusters": self.clusters}
        return ResultCache(self.out / "study", [*self.splits.values(), *self.corpus], settings)

    def path(self, name: str) -> Path:
        return self.cache.folder / name

    def _run(self, name: str, *arguments: object) -> Usage:
        command = [*MSTLINK, *arguments, "-o", self.path(name), "--jobs", self.jobs]
        return self.cache.get(name, lambda: measure(command))

    def parse_corpus(self) -> Usage:
        """The whole default pipeline reads the corpus once, for every resource."""
        self._run("base.mstlink", "train", self.splits["train"], "--dev", self.splits["dev"])
        return self._run(
            "corpus", "parse", "-m", self.path("base.mstlink"), "--retag", *self.corpus
        )

    def build(self, resource: str) -> Usage:
        self.parse_corpus()
        sizes = () if resource == "vectors" else ("--clusters", self.clusters)
        return self._run(resource, *RESOURCES[resource], self.path("corpus"), *sizes)

    @cached_property
    def _links(self) -> dict[str, mstlink.Links]:
        return {}

    def options(self, named: Mapping[str, Any]) -> dict[str, Any]:
        """Training options in which each resource's name is replaced by the built resource."""
        options = dict(named)
        for option in options.keys() & {"brown", "word_vectors", "links"}:
            self.build(named[option])
            options[option] = self.path(named[option])
        if (name := named.get("links")) is not None:
            if name not in self._links:
                self._links.clear()
                self._links[name] = mstlink.Links.load(options["links"])
            options["links"] = self._links[name]
        return options

    def tagged(self, tags: str) -> dict[str, Path]:
        """The splits with predicted tags, jackknifed in train: `plain`, or helped by `brown`."""
        paths = {split: self.path(f"{split}-{tags}") for split in self.splits}

        def tag() -> None:
            options = TrainingOptions(**self.options(_BROWN if tags == "brown" else {}))
            train = Treebank.read([self.splits["train"]])
            trainer = Trainer(train, options)
            stages, jackknifed = train_morphology(
                trainer.stages,
                train,
                trainer.templates["tagger"],
                1,
                self.jobs,
            )
            for split, source in self.splits.items():
                columns = predicted_columns(stages, Treebank.read([source]))
                if split == "train":
                    columns = {name: jackknifed[name] for name in columns}
                with open_output(paths[split]) as stream:
                    stream.writelines(_with_columns(source, columns))

        self.cache.get(f"tags-{tags}", tag)
        return paths

    def model(self, preset: str, row: str) -> Path:
        return self.path(f"{preset}-{row}.mstlink")

    def result(self, preset: str, row: str, seed: int, epochs: int | None) -> dict[str, Any]:
        """A row's scores on each split except train. The first seed's model is kept."""

        def train() -> dict[str, Any]:
            files = self.tagged(ROWS[row].tags)
            options: Any = self.options(ROWS[row].options) | {"preset": preset, "epochs": epochs}
            pipeline = mstlink.train(
                files["train"], files["dev"], tags="gold", seed=seed, **options
            )
            if seed == 1:
                pipeline.save(self.model(preset, row))
            return {s: self.score(pipeline, s, files[s]) for s in self.splits if s != "train"}

        return self.cache.get(f"{preset}-{row}-epochs{epochs or ''}-seed{seed}", train)

    def score(self, pipeline: mstlink.Pipeline, split: str, tagged: Path) -> dict[str, Any]:
        parsed = BytesIO()
        pipeline.write_parsed(tagged, parsed)
        scores = mstlink.evaluate(self.splits[split], BytesIO(parsed.getvalue()), punct=self.punct)
        return scores.to_dict() | {"by_sentence": scores.by_sentence.tolist()}


def _with_columns(source: Path, columns: Mapping[str, Column]) -> Iterator[bytes]:
    start = 0
    for batch in read_batches(source):
        words = slice(start, start + len(batch))
        start = words.stop
        yield batch.with_columns({name: new[words] for name, new in columns.items()}).to_bytes()
