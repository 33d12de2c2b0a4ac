"""Fine-tunes a model whose labels have other names: the treebank has the names, not the labels."""

from dataclasses import replace

from mstlink.corpora.treebank import Treebank
from mstlink.pipelines.linear import LinearPipeline
from mstlink.stages.common.attributes import Attributes


def without_renaming_used(base: LinearPipeline, gold: Treebank) -> LinearPipeline:
    """A label that the treebank itself uses is no longer renamed, as if it were a new one."""
    if base.label_names is None:
        return base
    unused = set(base.labeller.labels) - set(gold["label"].distinct()[0].strings())
    return replace(base, label_names=base.label_names.only(unused))


def with_own_labels(base: LinearPipeline, trees: Treebank) -> Treebank:
    """Where labels share a name, the model's choice among them stands, and is not unlearned."""
    if base.label_names is None:
        return trees
    tagged = base.preprocessor.as_read(trees)
    words, heads = Attributes(tagged, tagged.bounds), trees.heads
    if (heads < 0).any():
        heads = base.parser.predict_heads(words, fixed_heads=heads)
    labels = base.label_names.likeliest_labels(trees["label"], base.labeller, words, heads)
    return trees.with_columns({"label": labels})
