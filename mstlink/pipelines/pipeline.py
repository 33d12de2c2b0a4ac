"""A trained model: text or words in, labelled trees out. A subclass supplies the trees."""

from __future__ import annotations

import json
import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from mstlink.corpora.arrays import Ints
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import ArgumentTypeError, UsageError
from mstlink.corpora.io.files import (
    PathLike,
    Source,
    all_files,
    as_sources,
    document_names,
    regular_file,
)
from mstlink.corpora.io.outputs import names_folder
from mstlink.corpora.options import flag_of, split_options
from mstlink.corpora.reading import batch_of_sentences
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.pipelines.chunk_pipeline import ChunkPipeline
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import RunStats
from mstlink.runs.streaming import (
    chunks_of,
    meter_for,
)
from mstlink.stages.text.protected import Entries, Protected
from mstlink.storage.modelfile import VERSION, model_file_parts, write_model

if TYPE_CHECKING:
    from mstlink.pipelines.explaining import Explanation
    from mstlink.pipelines.to_file import WriteKeywords

_MIN_HEAD_PROB = 1e-4  # the least that CoNLL-U would show


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pipeline(ChunkPipeline):
    """A trained model, made by `mstlink.train` or `mstlink.load`.

    It is immutable, so threads may share it. It can also be pickled.

    Examples
    --------
    >>> pipeline = mstlink.load()
    >>> pipeline.parse("She slept.")[0].heads
    [2, 0, 2]
    """

    metadata: Mapping[str, Any]
    compacted: bool = False
    format_version: int = VERSION  # of the file that it came from

    @abstractmethod
    def _describe(self) -> dict[str, Any]:
        """For `info`: the `stages` that make trees, the `labels`, and anything else."""

    def explain(self, sentence: Sentence, word: int) -> Explanation:
        """Lists the features that made the parser prefer a word's head to the runner-up.

        A neural model has no such features, and raises `UsageError`.

        Parameters
        ----------
        sentence : Sentence
            The sentence, as `parse` returns it.
        word : int
            The word's number, counted from 1.

        Returns
        -------
        Explanation
            It has `head`, `runner_up`, `margin`, `reasons` and `to_dict()`. Printing it gives the
            same text as `mstlink explain`.

        Examples
        --------
        >>> pipeline = mstlink.load()
        >>> sentence = pipeline.parse("She found a boat.")[0]
        >>> pipeline.explain(sentence, 4).head
        2
        """
        raise UsageError("Only a model made by `mstlink train` has features to explain.")

    def possible_heads(self, sentence: Sentence) -> list[dict[int, float]]:
        """Gives the heads that each word could have, with their probabilities.

        A head's probability is its marginal, as with ``confidence=True``. A model made by
        `train_geometry` raises `UsageError`.

        Parameters
        ----------
        sentence : Sentence
            It is parsed again, with the tags that it has.

        Returns
        -------
        list of dict
            For each word, a dictionary from a head's `id`, or 0 for the root, to its probability,
            likeliest first. Apart from the parser's choice, heads below 0.0001 are left out.

        Examples
        --------
        >>> pipeline = mstlink.load()
        >>> heads = pipeline.possible_heads(pipeline.parse("The keeper slept.")[0])
        >>> next(iter(heads[0])), round(sum(heads[0].values()), 2)
        (2, 1.0)
        """
        if not isinstance(sentence, Sentence):
            raise ArgumentTypeError(f"Give one `Sentence`, not {type(sentence).__name__}.")
        heads, by_word = self._possible_heads(batch_of_sentences([sentence]))
        possible = []
        for chosen, probs in zip(heads.tolist(), by_word, strict=True):
            kept = {head: prob for head, prob in probs.items() if prob >= _MIN_HEAD_PROB}
            kept[chosen] = probs.get(chosen, 0.0)
            possible.append(dict(sorted(kept.items(), key=lambda item: -item[1])))
        return possible

    def _possible_heads(self, batch: Batch) -> tuple[Ints, list[dict[int, float]]]:
        """One sentence's tree, and the probabilities of each word's candidate heads."""
        raise UsageError("Only a model made by `mstlink train` can list a word's possible heads.")

    def compact(self, max_size: int | str | None = None) -> Pipeline:
        """Makes a smaller copy of the model, with coarser weights and perhaps fewer links.

        A neural model can be compacted only if it has a pretrained encoder.

        Parameters
        ----------
        max_size : int or str, optional
            The largest size that the saved file may have: a number of bytes, or a string such as
            "12MB". Without it, the parser's weights are rounded slightly and all links are kept.

        Returns
        -------
        Pipeline
            The copy, which `save` writes compressed.

        Examples
        --------
        >>> small = mstlink.train("train.conllu", epochs=1).compact()
        >>> small.info()["compacted"]
        True
        """
        raise UsageError("This kind of model cannot be compacted.")

    def protect(self, entries: Entries) -> Pipeline:
        r"""Makes a copy of the model that never cuts some words, and never ends a sentence on them.

        Parameters
        ----------
        entries : path or list
            A file with an entry on each line, or a list of entries. An entry is a word, or a
            regular expression: compiled, or as a string between slashes.

        Returns
        -------
        Pipeline
            The copy. Its `save` keeps the entries, with any that the model already had.

        Examples
        --------
        >>> pipeline = mstlink.load().protect(["well-known", r"/[A-Z]+-\d+/"])
        >>> pipeline.parse("ABC-12 is well-known.")[0].forms
        ['ABC-12', 'is', 'well-known', '.']
        """
        if self.tokenizer is None:
            raise UsageError("This model has no tokenizer, so it cuts no words.")
        return replace(self, tokenizer=self.tokenizer.protecting(Protected.of(entries)))

    def save(self, path: PathLike) -> None:
        """Writes the model file, which `mstlink.load` opens.

        Parameters
        ----------
        path : str or path
            The file to write. An older file is replaced only when the new one is complete.

        Examples
        --------
        >>> mstlink.load().save("copy.mstlink")
        >>> mstlink.load("copy.mstlink").info() == mstlink.load().info()
        True
        """
        write_model(path, self, compress=self.compacted)

    def __repr__(self) -> str:
        return f"<Pipeline: {', '.join(self.info()['stages'])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's file, so another process needs no access to it."""
        from mstlink.loading import from_bytes

        return from_bytes, (b"".join(model_file_parts(self)),)

    def info(self) -> dict[str, Any]:
        """Describes what the model can do and how it was trained.

        Returns
        -------
        dict
            The data that `mstlink info --json` prints, such as `stages`, `labels` and `options`.

        Examples
        --------
        >>> "nsubj" in mstlink.load().info()["labels"]
        True
        """
        description = self._describe()
        protected = self.tokenizer and self.tokenizer.protected
        stages = [name for name, stage in self.by_name().items() if stage and name != "encoder"]
        return {
            "format_version": self.format_version,
            **description,
            "stages": [*stages, *description["stages"]],
            "word_tables": list(self.encoder.word_tables),
            "compacted": self.compacted,
            **({"protected": [*protected.words, *protected.patterns]} if protected else {}),
            **json.loads(json.dumps(self.metadata)),
        }

    def parse(self, text: str | Iterable[Any], **options: Unpack[ParseKeywords]) -> list[Sentence]:
        """Parses a string, or sentences that are already split into words.

        Parameters
        ----------
        text : str or iterable
            A string is read as plain text, unless you pass `format`. Otherwise, each item is a
            sentence: a list of words, a `conllu.TokenList` or a `Sentence`.
        **options
            The options of `mstlink parse`, with `_` in place of `-`. Its `--help` describes
            them all. The commonest are:

            - `retag`: replace the input's tags, features and lemmas with predicted ones.
            - `keep_heads`: keep the input's heads and labels, and predict only the missing ones.
            - `confidence`: add the probability of each head, label and tree.
            - `k_best`: return up to this many trees for each sentence, best first.
            - `enhanced`: add enhanced dependencies, such as the subjects that verbs share.
            - `protect`: words and patterns that are never cut, as for `Pipeline.protect`.
            - `until`: "tokenizer" to tokenise alone, or "tagger" to tag without parsing.
            - `jobs`: the number of threads, or 0 for one per core. It never changes the result.

        Returns
        -------
        list of Sentence
            The parsed sentences, in order.

        Examples
        --------
        >>> pipeline = mstlink.load()
        >>> [sentence.forms for sentence in pipeline.parse("She slept. He left.")]
        [['She', 'slept', '.'], ['He', 'left', '.']]
        >>> pipeline.parse([["She", "slept", "."]])[0].labels
        ['nsubj', 'root', 'punct']
        """
        return list(self.parse_lazily(text, **options))

    def parse_lazily(
        self, text: str | Iterable[Any], **options: Unpack[ParseKeywords]
    ) -> Iterator[Sentence]:
        """Yields the sentences that `parse` returns, and parses only a few paragraphs ahead.

        So a long text needs little memory, and you can stop early.

        Parameters
        ----------
        text : str or iterable
            A string, or sentences that are already split into words, as for `parse`.
        **options
            The options of `parse`.

        Returns
        -------
        iterator of Sentence
            The parsed sentences, in order.

        Examples
        --------
        >>> next(mstlink.load().parse_lazily("She slept. He left.")).forms
        ['She', 'slept', '.']
        """
        return chain.from_iterable(self._parsed(text, options, sentences_in))

    def parse_to_conllu(self, text: str | Iterable[Any], **options: Unpack[ParseKeywords]) -> str:
        r"""Parses as `parse` does, and returns CoNLL-U. It is faster than joining the sentences.

        Parameters
        ----------
        text : str or iterable
            A string, or sentences that are already split into words, as for `parse`.
        **options
            The options of `parse`.

        Returns
        -------
        str
            Each sentence's `Sentence.to_conllu`, in order.

        Examples
        --------
        >>> conllu = mstlink.load().parse_to_conllu("She slept.", until="tagger")
        >>> conllu.splitlines()[4].split("\t")[:4]
        ['2', 'slept', 'sleep', 'VERB']
        """
        return "".join(self._parsed(text, options, Batch.whole_conllu))

    def parse_documents(
        self, texts: Iterable[str | tuple[object, str]], **options: Unpack[ParseKeywords]
    ) -> Iterator[list[Sentence]]:
        """Parses many texts in batches, which is faster than calling `parse` on each.

        Parameters
        ----------
        texts : iterable
            Strings, or pairs of an id and a string. They are read lazily, some thousands of words
            ahead of the results. An id, as a string, becomes each sentence's `doc_id`.
        **options
            The options of `parse`, such as `jobs`, and `skip_bad`.

        Returns
        -------
        iterator of list of Sentence
            A list for each text, in order, with offsets into that text. It is empty for a text
            that has no words, or that was skipped.

        Examples
        --------
        >>> documents = mstlink.load().parse_documents([("a", "She slept. He left."), ("b", "Go.")])
        >>> [[sentence.doc_id for sentence in document] for document in documents]
        [['a', 'a'], ['b']]
        """
        from mstlink.runs.documents import parsed_documents

        return parsed_documents(self, texts, ParseOptions(**options))

    def parse_files(
        self, inputs: Source | Sequence[Source], **options: Unpack[ParseKeywords]
    ) -> Iterator[Sentence]:
        """Parses files one sentence at a time, in memory that does not grow with the input.

        Parameters
        ----------
        inputs : str, path, binary stream, or a list of these
            Files or folders, in any format. "-" is standard input.
        **options
            The options of `parse`. Those for reading files include `format`, which is detected
            by default, `encoding`, and `skip_bad`, which skips bad documents with a warning.

        Returns
        -------
        iterator of Sentence
            The parsed sentences, in order.

        Examples
        --------
        >>> sentences = mstlink.load().parse_files("text.txt")
        >>> all(sentence.heads.count(0) == 1 for sentence in sentences)
        True
        """
        settings = ParseOptions(**options)
        inputs = as_sources(inputs)
        sources = all_files(inputs)
        chunks = chunks_of(sources, settings, document_names(inputs, sources))
        batches = self._finished(chunks, settings, meter_for(sources), sentences_in)
        return (sentence for sentences in batches for sentence in sentences)

    def write_parsed(
        self,
        inputs: Source | Sequence[Source],
        output: Source,
        *,
        compress: str | None = None,
        **options: Unpack[WriteKeywords],
    ) -> RunStats:
        """Parses files, and writes the trees to one file or to a folder of shards.

        This is the fastest way to parse. A file appears only when it is complete. A run into a
        folder can be stopped, and the same call then resumes it.

        Parameters
        ----------
        inputs : str, path, binary stream, or a list of these
            Files or folders, in any format. "-" is standard input.
        output : str, path or binary stream
            Where to write. "-" is standard output. For shards, give an existing folder or a
            string that ends with a slash.
        compress : {"gz", "bz2", "xz", "zst"}, optional
            How to compress shards. A single file is compressed according to its extension.
        **options
            The options of `parse` and `parse_files`, and these for shards, which docs/parsing.md
            describes:

            - `shard_size`: the input in each shard, in bytes or as a string such as "4MB".
            - `shard`: a string "I/N", to do only share I of N shares of the shards.
            - `scheduler`: a Dask scheduler's address, or "local" to start `jobs` workers.

        Returns
        -------
        RunStats
            It has the counts `words` and `sentences`, and `skipped`, a list with a message for
            each bad document.

        Examples
        --------
        >>> stats = mstlink.load().write_parsed("test.conllu", "parsed.conllu", retag=True)
        >>> stats.sentences == len(list(mstlink.read("parsed.conllu")))
        True
        """
        from mstlink.pipelines.to_file import parse_to_file
        from mstlink.runs.shards.options import ShardOptions

        sharding, others = split_options(ShardOptions, options)
        settings = ParseOptions(**others)
        inputs = as_sources(inputs)
        sources = all_files(inputs, output)
        names = document_names(inputs, sources)
        if isinstance(output, str | os.PathLike) and names_folder(output):
            from mstlink.pipelines.to_shards import parse_to_folder

            if all(map(regular_file, sources)):  # the language is checked before a shard is begun
                chunks = chunks_of(sources, replace(settings, skip_bad=True))
                next(self.language_checked(chunks), None)
            return parse_to_folder(self, sources, names, Path(output), settings, sharding, compress)
        for name, value in {**vars(sharding), "compress": compress}.items():
            if value is not None:
                raise UsageError(f"{flag_of(name)} is for shards. Name a folder, as in -o DIR/.")
        return parse_to_file(self, sources, names, output, settings)
