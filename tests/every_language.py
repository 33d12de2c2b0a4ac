"""Parses each model's sample sentence, where both distributions have been installed from wheels."""

from pathlib import Path

import mstlink

folder = Path(__file__).parent.parent / "models" / "mstlink_models"
for code in ["en", *sorted(file.stem for file in folder.glob("*.mstlink"))]:
    (model,) = (model for model in mstlink.installed_models() if code in model.codes)
    assert folder.parent.parent not in model.path.parents
    (sentence,) = mstlink.load(code).parse(model.sample)
    assert sentence.root.upos == "VERB", sentence
    print(f"{model.name}: the root of {model.sample!r} is {sentence.root.form!r}")
