"""Enhanced dependencies: the rules, and what reads, scores and draws their edges."""

import pickle
import random
from io import BytesIO, StringIO
from xml.etree import ElementTree

import pytest
from helpers import DOGS, SAMPLE, conllu, parsed, sentences_of, stream, with_cells
from naive_enhancing import naive_deps
from official import assert_official_scores
from udtools.validator import Validator

import mstlink

CAME_AND_LEFT = "Ann/PROPN/2/nsubj came/VERB/0/root and/CCONJ/4/cc left/VERB/2/conj"
GAPPED = """\
1\tAnn\tAnn\tPROPN\t_\t_\t2\tnsubj\t2:nsubj\t_
2\tate\teat\tVERB\t_\t_\t0\troot\t0:root\t_
3\tBob\tBob\tPROPN\t_\t_\t2\tconj\t3.1:nsubj\t_
3.1\tate\teat\tVERB\t_\t_\t_\t_\t2:conj\t_
4\tpie\tpie\tNOUN\t_\t_\t3\torphan\t3.1:obj\t_

"""


def with_feats(text):
    """CoNLL-U in which a tag such as `PRON+PronType=Rel` becomes a tag and features."""
    rows = [row.split("\t") for row in text.split("\n")]
    for row in rows:
        if len(row) > 1 and "+" in row[3]:
            row[3], row[5] = row[3].split("+")
    return "\n".join("\t".join(row) for row in rows)


def enhanced(text):
    out = BytesIO()
    mstlink.write_enhanced(stream(text), out)
    return out.getvalue().decode()


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (CAME_AND_LEFT, "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and"),
        (
            "A/X/5/nsubj B/X/1/conj or/X/4/cc C/X/1/conj won/VERB/0/root",
            "5:nsubj 1:conj:or|5:nsubj 4:cc 1:conj:or|5:nsubj 0:root",
        ),
        (
            "go/VERB/0/root In/X/3/case A/X/1/obl &/X/7/cc out/X/7/case of/X/5/fixed B/X/3/conj",
            "0:root 3:case 1:obl:in 7:cc 7:case 5:fixed 1:obl:out_of|3:conj",
        ),
        (
            "I/X/2/nsubj told/VERB/0/root him/X/2/iobj be/X/5/aux:pass seen/VERB/2/xcomp",
            "2:nsubj 0:root 2:iobj|5:nsubj:pass:xsubj 5:aux:pass 2:xcomp",
        ),
        (
            "I/X/3/nsubj:pass was/X/3/aux:pass hit/VERB/0/root fell/VERB/3/conj "
            "hurt/VERB+VerbForm=Part/3/conj go/VERB+Mood=Imp/3/conj",
            "3:nsubj:pass|4:nsubj|5:nsubj:pass 3:aux:pass 0:root 3:conj 3:conj 3:conj",
        ),
        (
            "buy/VERB/0/root sell/VERB/1/conj cars/NOUN/1/obj",
            "0:root 1:conj 1:obj|2:obj",
        ),
        (
            "man/X/0/root who/X+PronType=Int,Rel/3/nsubj came/VERB/1/acl:relcl left/VERB/3/conj",
            "0:root|3:nsubj|4:nsubj 1:ref 1:acl:relcl 1:acl:relcl|3:conj",
        ),
        (
            "house/X/0/root he/X+PronType=Prs/3/nsubj rented/VERB/1/acl:relcl",
            "0:root|3:obj 3:nsubj 1:acl:relcl",
        ),
        ("man/X/0/root who/PRON/3/nsubj left/VERB/1/acl:relcl", "0:root 3:nsubj 1:acl:relcl"),
        ("жил/VERB/0/root У/ADP/3/case нас/X/1/obl", "0:root 3:case 1:obl:у"),
    ],
)
def test_each_rule(tree, expected):
    (sentence,) = mstlink.enhance(stream(with_feats(conllu(tree))))
    assert sentence.deps == expected.split()


def random_trees(seed):
    rng = random.Random(seed)
    labels = "conj conj conj cc nsubj nsubj csubj obj iobj xcomp xcomp acl:relcl acl:relcl obl case"
    labels += (
        " mark fixed advcl advcl:relcl advmod aux aux:pass cop nmod:poss ccomp parataxis punct"
    )
    tags = (
        "VERB VERB VERB+Mood=Imp VERB+VerbForm=Part VERB+Voice=Pass NOUN+Number=Sing ADV ADP PART"
    )
    tags += " PRON+PronType=Rel ADV+PronType=Int AUX ADJ"
    trees = []
    for _ in range(400):
        order = list(range(1, rng.randint(2, 14)))
        rng.shuffle(order)
        words = {}
        for index, word in enumerate(order):
            head = rng.choice(order[max(index - 4, 0) : index] or [0])
            label = rng.choice(labels.split()) if head else "root"
            form = rng.choice(["a", "B", "É", "&", "x_y", "1"])
            words[word] = f"{form}/{rng.choice(tags.split())}/{head}/{label}"
        trees.append(" ".join(words[word] for word in sorted(words)))
    return with_feats(conllu(*trees))


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_agrees_with_its_twin_and_reaches_every_word(seed):
    for sentence in mstlink.enhance(stream(random_trees(seed))):
        assert sentence.deps == naive_deps(sentence), str(sentence)
        reached = [sentence.root]
        for word in reached:
            assert word not in dict(word.enhanced_heads)
            reached += dict(word.enhanced_children).keys() - reached
        assert len(reached) == len(sentence)


def validator_errors(text):
    report = StringIO()
    validator = Validator(lang="ud", level=3, output=report)
    validator.validate_end(validator.validate_file_handle(StringIO(text)))
    return [line for line in report.getvalue().splitlines() if "WARNING" not in line]


def test_the_validator_accepts_it_and_only_deps_changes():
    text = (SAMPLE / "train.conllu").read_text()
    assert validator_errors(text) == validator_errors(enhanced(text)) == []
    assert with_cells(enhanced(text), {8: "_"}) == text != enhanced(text)


def test_a_graph_with_empty_nodes_is_kept_and_any_other_is_replaced():
    stale = with_cells(conllu(CAME_AND_LEFT), {8: "0:root"})
    fresh = enhanced(conllu(CAME_AND_LEFT))
    no_orphan = GAPPED.replace("orphan", "dep")
    assert enhanced(stale + GAPPED + stale + no_orphan) == fresh + GAPPED + fresh + no_orphan
    blanked = enhanced(with_cells(GAPPED, {8: "_"}))
    assert "\n3.1\tate" in blanked and "3:orphan" in blanked


def test_long_lists_have_a_bounded_number_of_edges():
    subjects = ["A/PROPN/201/nsubj"] + ["B/PROPN/1/conj"] * 199
    verbs = ["ran/VERB/0/root"] + ["sat/VERB/201/conj"] * 199
    (sentence,) = mstlink.enhance(stream(conllu(" ".join(subjects + verbs))))
    assert [len(word.enhanced_heads) for word in sentence[:200]] == [200] + [33] * 199


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("a/X/0/root b/X/_/dep", ":7: HEAD is '_'"),
        ("a/X/0/root b/X/3/dep c/X/2/dep", ":7: the heads form a cycle 2->3->2"),
        ("a/X/0/root b/X/1/_", ":7: DEPREL is '_'"),
        ("a/X/0/root b/X/1/a|b", ":7: DEPREL is 'a|b'"),
    ],
)
def test_a_broken_tree_gets_its_line_and_nothing_is_written(tmp_path, tree, message):
    with pytest.raises(mstlink.InputError) as error:
        mstlink.write_enhanced(stream(conllu(DOGS, tree)), tmp_path / "out.conllu")
    assert message in str(error.value) and not list(tmp_path.iterdir())


def test_conllx_becomes_conllu():
    text = conllu(CAME_AND_LEFT)
    assert enhanced(text.replace("\t_\t_\n", "\n")) == enhanced(text)


@pytest.mark.parametrize("options", [{}, {"k_best": 2}, {"confidence": True, "offsets": True}])
def test_parse_gives_what_enhance_gives(pipeline, options):
    text = (SAMPLE / "text.txt").read_text()
    plain = parsed(pipeline, text, **options)
    assert parsed(pipeline, text, enhanced=True, **options) == enhanced(plain) != plain


def test_enhanced_needs_the_parser(pipeline):
    with pytest.raises(mstlink.UsageError, match="--enhanced needs the parser"):
        pipeline.parse("She slept.", enhanced=True, until="tagger")


def test_sentences_keep_their_offsets_and_documents(pipeline):
    (before,) = pipeline.parse_documents([("d", "She slept.  He left.")])
    after = pickle.loads(pickle.dumps(list(mstlink.enhance(before))))
    assert [(s.starts, s.doc_id) for s in after] == [(s.starts, "d") for s in before]
    assert "0:root" in after[1].deps
    with pytest.raises(mstlink.UsageError, match="parsed `Sentence`s, not a str"):
        next(mstlink.enhance(["She slept."]))


def test_a_word_has_its_enhanced_heads_and_children():
    _, sentence, gapped = mstlink.enhance(stream(conllu(DOGS, CAME_AND_LEFT) + GAPPED))
    ann, came, _, left = sentence
    assert ann.enhanced_heads == [(came, "nsubj"), (left, "nsubj")]
    assert came.enhanced_heads == [(None, "root")] and gapped[2].enhanced_heads == []
    assert came.enhanced_children == [(ann, "nsubj"), (left, "conj:and")]
    with pytest.raises(mstlink.UsageError, match="enhanced=True"):
        _ = sentences_of(conllu(DOGS))[0][0].enhanced_heads


def test_elas_is_the_official_one(pipeline):
    gold = enhanced((SAMPLE / "test.conllu").read_text())
    forms = [sentence.forms for sentence in sentences_of(gold)]
    resplit = pipeline.parse_to_conllu([forms[0] + forms[1], *forms[2:]], enhanced=True)
    system = resplit + enhanced(with_cells(GAPPED, {8: "_"})).replace("2:conj\t", "2:conj:x\t")
    scores = assert_official_scores(gold + GAPPED.replace("3.1:nsubj", "2:conj|3.1:nsubj"), system)
    assert 0 < scores.elas < scores.eulas < 100 and "\nEULAS" in str(scores)


def test_elas_needs_deps_in_both_files_and_only_then_must_they_be_sound():
    plain = conllu(CAME_AND_LEFT)
    for cell in ("nsubj", "5:nsubj"):
        broken = enhanced(plain).replace("4:cc", cell)
        assert "elas" not in mstlink.evaluate(stream(broken), stream(plain)).to_dict()
        with pytest.raises(mstlink.InputError, match=f":3: DEPS is '{cell}'"):
            mstlink.evaluate(stream(broken), stream(enhanced(plain)))


def test_added_edges_are_drawn_under_the_words_as_text():
    text = enhanced(conllu(CAME_AND_LEFT)).replace("4:nsubj", "4:<b>|9:far|junk")
    picture = ElementTree.fromstring(sentences_of(text)[0].to_svg())
    (edge,) = picture.iterfind(".//*[@class='enhanced']")
    label, tag = edge[-1], picture.find(".//*[@class='word']")[-1]
    assert (edge.get("data-head"), edge.get("data-id"), label.text) == ("4", "1", "<b>")
    assert int(tag.get("y")) < int(label.get("y")) < int(picture.get("height"))
    out = BytesIO()
    mstlink.view(stream(text), out)
    assert out.getvalue().decode().endswith("conj\n+ 4 left ─<b>─> 1 Ann\n\n")
