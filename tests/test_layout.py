import re

import pytest
from helpers import ROOT

LAYERS = ["corpora", "embeddings", "features", "mstlink", "bench"]
IMPORT = re.compile(r"^\s*(?:from|c?import) mstlink\b\.?(\w*)", re.MULTILINE)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    sources = [path for path in (ROOT / layer).rglob("*.p[yx]*") if path.suffix != ".pyc"]
    assert sources
    for path in sources:
        for name in IMPORT.findall(path.read_text("utf-8")):
            assert LAYERS.index(name if name in LAYERS else "mstlink") <= LAYERS.index(layer), path


def test_every_kernel_has_a_stub():
    kernels = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.pyx")]
    assert kernels and [path for path in kernels if not path.with_suffix(".pyi").exists()] == []
