"""Brings the header of an older model file up to date. No other module knows of format versions.

A header is plain JSON here, with each record's type under "@". Arrays are never changed.
"""

from typing import Any, TypeAlias

from mstlink.features.templates import Template

Record: TypeAlias = dict[str, Any]

# Versions 1 and 2 stored records and fields under other names than Python's.
_TYPES = {
    "Factors": "FactoredModel",
    "LemmaLexicon": "Lexicon",
    "Lexicon": "CandidateTable",
    "LinearPipeline": "MstPipeline",
    "Profiles": "CoarseModel",
    "Rewriter": "EditScriptClassifier",
    "Shape": "Architecture",
    "Summary": "AmbiguityClasses",
}
_FIELDS = {
    "Architecture": {
        "word": "word_dim",
        "tag": "tag_dim",
        "letter": "char_dim",
        "letter_state": "char_hidden_dim",
        "mapped": "projection_dim",
        "state": "hidden_dim",
        "space": "tree_dim",
        "biaffine": "biaffine_dim",
        "pretrained": "pretrained_dim",
    },
    "Classifier": {
        "parts": "class_components",
        "menus": "candidate_classes",
        "quota": "max_candidates",
    },
    "CandidateTable": {"enough": "min_counts"},
    "EditScriptClassifier": {"lexicon": "candidates"},
    "GeometryPipeline": {"about": "metadata", "shape": "architecture", "encoder": "pretrained"},
    "Labeller": {"lexicon": "candidates"},
    "LemmaDictionary": {"lexicon": "candidates"},
    "MstPipeline": {"about": "metadata"},
    "Parser": {"factors": "model"},
    "Pruner": {
        "profiles": "coarse_model",
        "factors": "fine_model",
        "reach": "coarse_threshold",
        "margin": "fine_threshold",
        "slack": "nonprojective_penalty",
        "most": "max_heads",
        "trust": "pruner_weight",
    },
    "Reranker": {"about": "metadata"},
    "Tagger": {"known": "ambiguity_classes", "usual": "usual_casing", "lexicon": "candidates"},
    "Tokenizer": {
        "cutter": "token_splitter",
        "splitter": "sentence_splitter",
        "usual": "usual_casing",
        "expander": "mwt_expander",
    },
}


def current_name(kind: str, version: int) -> str:
    """Of a type of record."""
    return _TYPES.get(kind, kind) if version <= 2 else kind


def upgraded(header: Any, version: int) -> Any:
    """The header as today's version has it. A field that it lacks takes its default."""
    if version <= 2:
        header = _from_version_2(header)
    return header


def _from_version_2(value: Any) -> Any:
    """Version 1 differs from version 2 only in lacking some fields."""
    if isinstance(value, list):
        return list(map(_from_version_2, value))
    if not isinstance(value, dict):
        return value
    kind = _TYPES.get(value.get("@", ""), value.get("@"))
    names = _FIELDS.get(kind or "", {})
    record: Record = {names.get(key) or key: _from_version_2(item) for key, item in value.items()}
    if kind:
        record["@"] = kind
    if kind == "Tokenizer":
        _upgrade_tokenizer(record)
    elif kind == "Tagger":
        record["usual_casing"] = _as_word_counts(record["usual_casing"])
    elif kind == "FactoredModel" and not record.pop("every_condition", False):
        sections = record["templates"].items()
        record["templates"] = {part: list(map(_as_tested, texts)) for part, texts in sections}
    elif kind == "Lemmatizer":
        record["casing"] = record["casing"]["classifier"]
    elif kind == "NetworkPruner":
        record |= dict.fromkeys(("coarse_threshold", "fine_threshold"), record.pop("threshold"))
        record |= {"@": "Pruner", "coarse_model": record.pop("layers")}
    elif kind in ("MstPipeline", "GeometryPipeline"):
        _upgrade_pipeline(record)
    return record


def _upgrade_pipeline(pipeline: Record) -> None:
    """The stages before the parser stood in a record of their own."""
    front = pipeline.pop("front")
    morphology = front.pop("morphology", {})
    pipeline |= {name: front.pop(name, None) for name in ("tokenizer", "network")}
    pipeline |= {name: morphology.get(name) for name in ("tagger", "lemmatizer")}
    pipeline["encoder"] = front | {"@": "Encoder", "known_words": morphology.get("known_words")}
    if "label_names" in pipeline:
        _rename_labels(pipeline["labeller"], pipeline.pop("label_names")["renamed"])


def _upgrade_tokenizer(tokenizer: Record) -> None:
    tokenizer.pop("words_are_tokens", None)  # a multiword token now always has its range line
    counts = _as_word_counts(tokenizer.pop("usual_casing"))
    tokenizer["known_words"] = {"@": "KnownWords", "counts": counts}
    if "abbreviations" not in tokenizer:
        tokenizer |= {"abbreviations": None, "normalises": False, "reads_case_style": False}


def _as_word_counts(casings: Record) -> Record:
    """These stages had their own tables, of a 24-bit hash of each word's casings."""
    return casings | {"@": "WordCounts", "n_usages": 1 << 24}


def _as_tested(text: str) -> str:
    """The template without the conditions that version 1 ignored: all but one on each word.

    A template's seed leaves out its conditions, so its features keep their hashes.
    """
    conditions = Template.parse(text).conditions
    by_subject = {condition.partition(":")[2]: condition for condition in conditions}
    by_role: dict[str, str] = {}
    for subject, condition in by_subject.items():
        by_role.setdefault(subject.partition(".")[0], condition)
    ignored = set(conditions) - set(by_role.values())
    return " ".join(word for word in text.split() if word not in ignored)


def _rename_labels(labeller: Record, renamed: dict[str, str]) -> None:
    """Copies of the English model wrote some labels under other names, which they keep."""
    for record in filter(None, [labeller, labeller.get("network")]):
        record["labels"] = [renamed.get(label, label) for label in record["labels"]]
