"""`mstlink teach`, with a tiny encoder of random weights, so that nothing is downloaded."""

import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from helpers import BIRDS, DOGS, SAMPLE, conllu, stream, with_cells
from test_encoders import nothing_is_fetched_or_run, save_encoder  # noqa: F401

import mstlink
from mstlink.corpora.treebank import Treebank
from mstlink.teaching import steps
from mstlink.teaching.choosing import Draw, chosen_sentences
from mstlink.teaching.options import TeachingOptions
from mstlink.teaching.plan import Sizes, plan_for
from mstlink.teaching.treebanks import Treebanks
from mstlink.training.blank_columns import with_blanks_filled

pytestmark = pytest.mark.usefixtures("quiet")
TRAIN, DEV = SAMPLE / "train.conllu", SAMPLE / "dev.conllu"
QUICK = {"teacher_epochs": 1, "silver_epochs": 1, "network_size": "small", "jobs": 1}
STEPS = [
    "_base",
    "_parse",
    "_links",
    "_brown",
    "_teacher",
    "_ends",
    "_choose",
    "_label",
    "_student",
]


@pytest.fixture(autouse=True)
def few_epochs(monkeypatch):
    monkeypatch.setattr("mstlink.training.network.sizes._MAX_EPOCHS", 2)


@pytest.fixture
def inputs():
    Path("raw.txt").write_text((SAMPLE / "text.txt").read_text("utf-8") * 12, "utf-8")
    return {"treebank": TRAIN, "raw_text": "raw.txt", "teacher": save_encoder("encoder", "bert")}


def watch_steps(monkeypatch, stop_at=()):
    """The steps that are run. Each of `stop_at` is interrupted once, after it has done its work."""
    done, stops = [], set(stop_at)

    def watched(name, method):
        def run(*arguments):
            done.append(name)
            result = method(*arguments)
            if name in stops:
                stops.remove(name)
                raise KeyboardInterrupt
            return result

        return run

    for name in STEPS:
        monkeypatch.setattr(steps.Teaching, name, watched(name, getattr(steps.Teaching, name)))
    return done


def test_a_run_that_is_stopped_in_every_step_carries_on(inputs, monkeypatch, cli):
    done = watch_steps(monkeypatch, stop_at=STEPS)
    for _ in STEPS:
        with pytest.raises(KeyboardInterrupt):
            mstlink.teach(**inputs, output="taught.mstlink", **QUICK)
        assert not Path("taught.mstlink").exists()
    flags = [
        item for name, value in QUICK.items() for item in (f"--{name.replace('_', '-')}", value)
    ]
    command = "teach", TRAIN, "--raw-text", "raw.txt", "--teacher", "encoder", *flags
    outcome = cli(*command, "-o", "taught.mstlink")
    assert outcome.status == 0 and "should take about" in outcome.err and "student" in outcome.err
    assert done == [name for name in STEPS for _ in range(2)]
    assert {path.name for path in Path().iterdir()} == {"raw.txt", "encoder", "taught.mstlink"}
    model = mstlink.load("taught.mstlink")
    info = model.info()
    assert list(info["teaching"]["dev"]) == ["base", "teacher", "student"]
    assert info["compacted"] and info["word_tables"] == ["brown"] and info["options"]["links"]
    assert info["training"]["silver_words"] > 0 < info["teaching"]["held_out_words"]
    assert model.parse("The keeper slept.")[0].forms == ["The", "keeper", "slept", "."]


def test_only_the_steps_whose_inputs_changed_are_done_again(inputs, monkeypatch):
    options = {**inputs, **QUICK, "output": "taught.mstlink", "dev": DEV, "work_folder": "work"}
    mstlink.teach(**options)
    done = watch_steps(monkeypatch)
    options["raw_text"] = shutil.copyfile("raw.txt", "copied later.txt")
    assert not mstlink.teach(**options | {"links": False}).info()["word_tables"]
    assert done == ["_student"]
    shutil.copy("work/teacher.mstlink", "teacher.mstlink")
    monkeypatch.setattr(steps, "train_geometry", None)  # it was trained on this very treebank
    taught = mstlink.teach(**options | {"teacher": "teacher.mstlink", "teacher_epochs": None})
    assert done[1:] == ["_teacher", "_ends", "_label", "_student"]
    assert taught.info()["teaching"]["teacher_epochs"] == 0


def test_a_teacher_of_another_treebank_starts_the_new_one(inputs):
    options = {"scorer": "biaffine", "epochs": 1, "jobs": 1}
    first = mstlink.train_geometry(stream(conllu(DOGS)), encoder="encoder", **options)
    first.save("first.mstlink")
    second = mstlink.train_geometry(stream(conllu(BIRDS)), init="first.mstlink", seed=2, **options)
    for name in ("attacher.as_head.1.weight", "splitter.weight"):
        assert abs(first.tensors[name] - second.tensors[name]).max() < 0.01
    assert "advmod" in second.labels and "obj" not in second.labels


GERMAN = (
    "Der alte Wärter stieg jeden Abend die lange Treppe hinauf, weil das Licht brennen musste. "
)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"teacher": "./missing"}, "encoder cannot be loaded"),
        ({"raw_text": TRAIN}, "not like plain text"),
        ({"raw_text": "-"}, "not a pipe"),
        ({"output": "raw.txt"}, "input|text"),
        ({"work_folder": "encoder"}, "holds other files"),
        ({"hours": 0.01, "silver_epochs": 10**6}, "takes about"),
    ],
)
def test_bad_input_is_refused_before_any_long_step(inputs, monkeypatch, change, message):
    done = watch_steps(monkeypatch)
    with pytest.raises(mstlink.MstlinkError, match=message):
        mstlink.teach(**{**inputs, "output": "taught.mstlink", **change})
    assert not done and Path("encoder/config.json").exists()


def test_a_missing_extra_is_refused(inputs, monkeypatch):
    monkeypatch.setattr("mstlink.pipelines.geometry.find_spec", lambda name: name == "torch")
    with pytest.raises(mstlink.UsageError, match="extra `geometry`"):
        mstlink.teach(**inputs, output="taught.mstlink")


def test_raw_text_in_another_language_is_refused(inputs):
    Path("train.conllu").write_text(TRAIN.read_text("utf-8") * 25, "utf-8")
    Path("german.txt").write_text(GERMAN * 20, "utf-8")
    with pytest.raises(mstlink.InputError, match=r"german.txt: .*not in the treebank's language"):
        mstlink.teach("train.conllu", ["raw.txt", "german.txt"], "out.mstlink", teacher="encoder")


SIZES = Sizes(
    gold_words=35_000,
    teacher_words=35_000,
    raw_words=20_000_000,
    layers=12,
    layer_operations=2e7,
    is_trained=False,
    is_ready=False,
    flops=16e10,
    core_flops=8e10,
    has_gpu=False,
)


def test_the_plan_fills_the_hours_and_keeps_what_is_given():
    plans = []
    for hours in (0.5, 1, 2, 6):
        options = TeachingOptions(hours=hours, jobs=2)
        plans.append(plan_for(SIZES, options))
        assert 0.7 * hours < sum(plans[-1].seconds(SIZES, options).values()) / 3600 <= hours
    assert plans[0].silver_words < plans[-1].silver_words and plans[-1].teacher_layers == 9
    given = plan_for(SIZES._replace(raw_words=900), TeachingOptions(hours=2, teacher_layers=3))
    assert (given.teacher_layers, given.silver_words) == (3, 900)


def test_a_draw_follows_the_weights_and_has_no_repeats():
    draw = Draw(300, Random(0))
    for number in list(range(6000)) * 2:
        draw.offer(number, 1, 9 if number % 2 else 1)
    items = draw.items()
    assert len(set(items)) == len(items) == 300
    assert 0.83 < sum(item % 2 for item in items) / 300 < 0.95


def test_questions_are_chosen_more_often_than_statements(pipeline, monkeypatch):
    monkeypatch.setattr("mstlink.teaching.choosing._POOL", 1)  # so that doubt plays no part
    lines = [f"She left room {number}{mark}" for number in range(400) for mark in ".?"]
    Path("raw.txt").write_text("\n".join([*lines, *(f"1 2 3 {n} %" for n in range(400))]))
    pipeline.write_parsed("raw.txt", "parsed/", newlines="sentence", format="text")
    chosen = chosen_sentences(Path("parsed"), pipeline, 800, 1, 1)
    marks = Counter(forms[-1][-1] for forms in chosen)
    assert marks["?"] > 1.5 * marks["."] > 0 == marks["%"]


def test_other_treebanks_get_the_conventions_of_the_first(tmp_path):
    Path("first.conllu").write_text(with_cells(conllu(DOGS), {4: "T", 5: "Number=Plur"}))
    other = with_cells(conllu(DOGS), {4: "other", 5: "Animacy=Anim|Number=Sing"})
    Path("other.conllu").write_text(other.replace("\tobj", "\tobj:lvc"))
    Treebanks.read(["first.conllu", "other.conllu"], DEV, None).write(tmp_path / "out")
    assert Path("out/train-2.conllu").read_text() == with_cells(conllu(DOGS), {5: "Number=Sing"})


def test_a_blank_column_of_one_file_teaches_no_blank_tag():
    tagged = conllu(DOGS).replace("NOUN\t_\t_", "NOUN\tNN\tNumber=Plur")
    tagged = tagged.replace("VERB\t_", "VERB\tVB").replace("PUNCT\t_", "PUNCT\t.")
    Path("a.conllu").write_text(tagged)
    Path("b.conllu").write_text(with_cells(conllu(DOGS.replace("cats", "mice")), {2: "_"}))
    gold = with_blanks_filled(Treebank.read(["a.conllu", "b.conllu"]))
    assert gold["xpos"].strings()[4:] == ["NN", "VB", "NN", "."]
    assert gold["feats"].strings()[4:] == ["Number=Plur", "_", "Number=Plur", "_"]
    assert gold["lemma"].strings()[4:] == ["dogs", "chase", "_", "."]
    alone = Treebank.read(["b.conllu"])
    assert with_blanks_filled(alone) is alone
