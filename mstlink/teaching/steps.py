"""The steps of teaching, in their order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from mstlink.corpora.evaluation.scoring import evaluate
from mstlink.corpora.io.outputs import atomic_file
from mstlink.corpora.treebank import Treebank
from mstlink.links.building import build_brown_clusters, build_link_embeddings
from mstlink.loading import load, load_geometry
from mstlink.pipelines.pipeline import Pipeline
from mstlink.teaching.choosing import as_conllu, chosen_sentences
from mstlink.teaching.options import TeachingOptions
from mstlink.teaching.plan import Plan
from mstlink.teaching.sentence_ends import doubtful_passages, marked
from mstlink.teaching.work_folder import Step, WorkFolder
from mstlink.training.checkpoint import checkpoint_beside
from mstlink.training.geometry.trainer import train_geometry
from mstlink.training.network.learning import one_thread
from mstlink.training.options import TrainingOptions
from mstlink.training.text.known_words import raw_blocks
from mstlink.training.text.running_text import RunningText
from mstlink.training.text.tokenizing import train_tokenizer
from mstlink.training.trainer import train

_TRAINING_OPTIONS = ("lexicon", "no_spaces", "encoding", "device", "seed", "jobs")
_BROWN_CLUSTERS = 256
_SILVER_SHARD = "1MB"  # a few minutes of a teacher's work


@dataclass(frozen=True, kw_only=True)
class Teaching:
    work: WorkFolder
    treebanks: Step
    repeats: int  # of the first treebank, for the teacher
    raw_text: Sequence[Path]
    plan: Plan
    options: TeachingOptions

    def run(self) -> tuple[Pipeline, int, dict[str, dict[str, float]]]:
        """The student, the words of raw text, and the base model's and the teacher's dev scores."""
        step, plan, options = self.work.step, self.plan, self.options
        lexicon = options.lexicon and Path(options.lexicon)
        settings = [lexicon, options.no_spaces, options.encoding, options.seed]
        inputs = [self.treebanks, self.raw_text, *settings]
        base = step("base.mstlink", inputs, self._base, "Training the base model")
        parsed = step("parsed", [base], partial(self._parse, base), "Parsing the raw text")
        resources = {}
        if options.links:
            title = "Learning link embeddings"
            resources["links"] = step("links", [parsed], partial(self._links, parsed), title)
            title = "Finding Brown clusters"
            resources["brown"] = step("paths", [parsed], partial(self._brown, parsed), title)

        start = Path(options.teacher) if Path(options.teacher).exists() else options.teacher
        inputs = [self.treebanks, start, plan.teacher_layers, plan.teacher_epochs, options.seed]
        teacher = step("teacher.mstlink", inputs, self._teacher, "Training the teacher")
        make = partial(self._ends, base, parsed, teacher)
        inputs = [parsed, teacher, plan.end_words]
        split = step("splitter.mstlink", inputs, make, "Teaching the ends of sentences")
        make = partial(self._choose, base, parsed)
        inputs = [parsed, plan.silver_words]
        chosen = step("chosen.conllu", inputs, make, "Choosing sentences for the teacher")
        make = partial(self._label, teacher, chosen)
        silver = step("silver", [teacher, chosen], make, "Parsing them with the teacher")

        make = partial(self._student, split, silver, resources)
        inputs = [split, silver, *resources.values(), plan.silver_epochs, options.network_size]
        student = step("student.mstlink", inputs, make, "Training the student")
        return load(student.path), parsed.result, {"base": base.result, "teacher": teacher.result}

    def scores(self, model: Pipeline) -> dict[str, float]:
        """On dev, from its gold tokens."""
        parsed = BytesIO()
        model.write_parsed(self._dev, parsed, retag=True, format="conllu")
        scores = evaluate(self._dev, BytesIO(parsed.getvalue())).to_dict()
        return {name: round(scores[name], 2) for name in ("upos", "feats", "uas", "las")}

    @property
    def _train(self) -> list[Path]:
        return [self.treebanks.path / name for name in self.treebanks.result]

    @property
    def _dev(self) -> Path:
        return self.treebanks.path / "dev.conllu"

    def _trained(self, path: Path, **more: Any) -> Pipeline:
        options = self.options
        with checkpoint_beside(path) as checkpoint:
            model = train(
                self._train,
                self._dev,
                preset="accurate",
                raw_text=self.raw_text,
                checkpoint=checkpoint,
                **{name: getattr(options, name) for name in _TRAINING_OPTIONS},
                **more,
            )
            model.save(path)
        return model

    def _base(self, path: Path) -> dict[str, float]:
        return self.scores(self._trained(path))

    def _parse(self, base: Step, path: Path) -> int:
        options = self.options
        model = replace(load(base.path), language=None)  # the language has been checked
        return model.write_parsed(
            self.raw_text,
            f"{path}/",
            compress="zst",
            format="text",
            encoding=options.encoding,
            normalise_spaces=True,
            jobs=options.jobs,
        ).words

    def _links(self, parsed: Step, path: Path) -> None:
        options = self.options
        build_link_embeddings(
            parsed.path, path, method="none", seed=options.seed, jobs=options.jobs
        )

    def _brown(self, parsed: Step, path: Path) -> None:
        build_brown_clusters(parsed.path, path, clusters=_BROWN_CLUSTERS, jobs=self.options.jobs)

    def _teacher(self, path: Path) -> dict[str, float]:
        options, plan = self.options, self.plan
        start: dict[str, Any] = {"init": options.teacher}
        if not Path(options.teacher).is_file():
            start = {"encoder": str(options.teacher), "encoder_layers": plan.teacher_layers}
        with checkpoint_beside(path) as checkpoint:
            if plan.teacher_epochs:
                teacher = train_geometry(
                    [*self._train[:1] * (self.repeats - 1), *self._train],
                    self._dev,
                    scorer="biaffine",
                    epochs=plan.teacher_epochs,
                    device=options.device,
                    seed=options.seed,
                    jobs=options.jobs,
                    checkpoint=checkpoint,
                    **start,
                )
            else:
                teacher = load_geometry(options.teacher)
            teacher = replace(teacher, language=None).compact()
            teacher.save(path)
        return self.scores(teacher)

    def _ends(self, base: Step, parsed: Step, teacher: Step, path: Path) -> None:
        """Saves the base model, with a new tokenizer if the teacher can tell where ends are."""
        model, marker, seed = load(base.path), load_geometry(teacher.path), self.options.seed
        assert model.tokenizer
        if marker.predictor.network.splitter:
            n_words = self.plan.end_words
            passages = doubtful_passages(parsed.path, parsed.result, model.tokenizer, n_words, seed)
            text = RunningText.of(Treebank.read(self._train).sentences, self.options.no_spaces)
            reading = TrainingOptions(raw_text=self.raw_text, encoding=self.options.encoding)
            tokenizer = train_tokenizer(
                text,
                model.tokenizer.known_words,
                self.options.no_spaces,
                seed,
                partial(raw_blocks, reading),
                silver=marked(passages, marker, self.options.jobs),
            )
            model = replace(model, tokenizer=tokenizer)
        model.save(path)

    def _choose(self, base: Step, parsed: Step, path: Path) -> None:
        model, options = replace(load(base.path), language=None), self.options
        n_words = self.plan.silver_words
        sentences = chosen_sentences(parsed.path, model, n_words, options.seed, options.jobs)
        with atomic_file(path) as stream:
            stream.writelines(as_conllu(sentences))

    def _label(self, teacher: Step, chosen: Step, path: Path) -> None:
        with one_thread():  # for each of the jobs
            load(teacher.path).write_parsed(
                chosen.path,
                f"{path}/",
                compress="zst",
                confidence=True,
                shard_size=_SILVER_SHARD,
                jobs=self.options.jobs,
            )

    def _student(self, split: Step, silver: Step, resources: dict[str, Step], path: Path) -> None:
        self._trained(
            path,
            tokenizer_from=split.path,
            silver=silver.path,
            silver_epochs=self.plan.silver_epochs,
            network_size=self.options.network_size,
            **{name: step.path for name, step in resources.items()},
        )
