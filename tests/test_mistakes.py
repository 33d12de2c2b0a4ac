"""Ordinary slips that could cost a user data, or give a wrong result without a warning."""

import contextlib
import io
import shutil
from pathlib import Path

import pytest
from helpers import RELEASED, SAMPLE, parsed, stream

import mstlink
from mstlink.pipelines.mst import MstPipeline

TRAIN, TEST, TEXT = (SAMPLE / name for name in ("train.conllu", "test.conllu", "text.txt"))
LINKS = ("build-link-embeddings", "-o", "links", "--method", "svd", "--min-count", 1)


def test_the_library_never_writes_over_its_input(pipeline, tmp_path):
    for call, name in [
        (pipeline.write_parsed, "trees.conllu"),
        (mstlink.view, "trees.txt"),
        (mstlink.build_brown_clusters, "trees.txt"),
    ]:
        file = shutil.copy(TEST, tmp_path / name)
        with pytest.raises(mstlink.InputError, match="also an input"):
            call(file, file)
        assert Path(file).read_bytes() == TEST.read_bytes()


def test_a_copy_of_a_counted_file_is_not_counted_again(cli):
    assert cli(*LINKS, TRAIN).status == 0
    refused = cli(*LINKS, shutil.copy(TRAIN, "."), "--add", "--shard-size", "2KB")
    assert refused.status == 1 and "counted here already" in refused.err


def test_lost_counts_are_not_left_out(cli):
    assert cli(*LINKS, TRAIN).status == 0
    next(Path("links/counts").glob("*.npz")).unlink()
    assert "missing or cut short" in cli(*LINKS, TEST, "--add").err
    assert cli(*LINKS, TRAIN, TEST, "--add").status == 0


def test_shards_without_their_records_are_not_mixed_in(cli, model):
    assert cli("parse", "-m", model, TEXT, "-o", "out/", "--shard-size", "1KB").status == 0
    shutil.rmtree("out/.shards")
    assert "shard of another run" in cli("parse", "-m", model, TEXT, "-o", "out/").err


def test_a_folder_of_shards_can_be_scored(cli, model):
    assert cli("parse", "-m", model, TEST, "-o", "out/", "--shard-size", "1KB").status == 0
    whole = cli("parse", "-m", model, TEST).out
    assert mstlink.evaluate(TEST, "out").las == mstlink.evaluate(TEST, stream(whole)).las


def test_only_a_readme_is_left_out_of_a_folder(pipeline, tmp_path):
    for name in ("README.md", "readme_corpus.txt"):
        (tmp_path / name).write_text(name)
    sentences = pipeline.parse_files(tmp_path, newlines="sentence")
    assert [sentence.text for sentence in sentences] == ["readme_corpus.txt"]


def test_a_run_of_only_bad_documents_keeps_the_old_output(cli, model):
    Path("in.jsonl").write_text('{"text": "She slept."}\n')
    Path("out").write_text("old")
    done = cli("parse", "-m", model, "in.jsonl", "--text-field", "body", "--skip-bad", "-o", "out")
    assert done.status == 1 and Path("out").read_text() == "old"


def test_a_checkpoint_outlasts_a_failed_save(cli, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    command = ("train", TRAIN, "--tags", "gold", "-o", "m")
    with monkeypatch.context() as patch:
        patch.setattr(MstPipeline, "save", full)
        assert cli(*command).status == 1
    assert "Resuming" in cli(*command).err and not Path(".m.checkpoint").exists()


def test_fine_tuning_takes_no_new_resources_and_records_the_old(cli):
    linked = RELEASED.with_name("2") / "english.mstlink"
    refused = cli("train", TRAIN, "--init", linked, "--links", "links", "-o", "m")
    assert "keeps the model's --links" in refused.err
    assert cli("train", TRAIN, "--init", linked, "--epochs", 1, "-o", "m").status == 0
    assert mstlink.load("m").info()["options"]["links"] == "links"


def test_old_confidence_is_not_copied(pipeline):
    again = parsed(pipeline, parsed(pipeline, "She slept.", confidence=True))
    assert again == parsed(pipeline, "She slept.")


def test_a_tree_is_no_likelier_than_its_heads(pipeline):
    for sentence in pipeline.parse_files(TEXT, confidence=True):
        assert sentence.tree_prob <= min(sentence.head_probs) + 1e-4


def test_the_label_root_fixes_the_head_at_0(pipeline):
    rows = "1\tShe\t_\t_\t_\t_\t_\troot\t_\t_\n2\tslept\t_\t_\t_\t_\t_\t_\t_\t_\n"
    assert pipeline.parse(rows, format="conllu", keep_heads=True)[0].heads == [0, 1]


def test_a_string_obeys_its_options_and_no_sentence_is_dropped(pipeline):
    assert pipeline.parse("a b, c\nd", format="tokens")[0].forms == ["a", "b,", "c"]
    with pytest.warns(mstlink.MstlinkWarning):
        assert len(pipeline.parse("a\0\n\nShe slept.", skip_bad=True)) == 1
    with pytest.raises(mstlink.InputError, match=":2: this sentence has no words"):
        pipeline.parse([["a"], [], ["b"]])


def test_sources_are_paths_or_binary_streams(pipeline):
    assert list(pipeline.parse_files(SAMPLE.glob("test.conllu")))  # a generator of paths
    for wrong in (io.StringIO("a"), pipeline.parse("a")):
        with pytest.raises(TypeError, match="binary stream"):
            mstlink.evaluate(TEST, wrong)


def test_trees_can_be_drawn_where_standard_output_takes_only_text(pipeline):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        mstlink.view(pipeline.parse("She slept."))
    assert "slept" in out.getvalue()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", TRAIN, "-o", "-"], "standard output"),
        (["view", TEST, "-o", "a.png"], "or .svg"),
        (["view", TEST, "--first", 999], "no sentence 999"),
        (["parse", TEST, "-o", "a.zip"], "Use .gz"),
        (["parse", TEST, "-m", RELEASED / "encoder.mstlink", "--retag"], "needs a tagger"),
        (["geometry", "train", TRAIN, "-o", "m", "--loss", "mae", "--mae-weight", 1], "adding"),
        (["geometry", "report", TEST, "-m", RELEASED / "pipeline.mstlink"], "a linear model"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, arguments, message):
    done = cli(*arguments)
    assert done.status and message in done.err and not list(Path().iterdir())


def test_without_gensim_the_other_method_is_named(cli, monkeypatch):
    monkeypatch.setattr("mstlink.embeddings.skipgram.find_spec", lambda name: None)
    assert "--method svd" in cli("build-link-embeddings", TRAIN, "-o", "links").err
