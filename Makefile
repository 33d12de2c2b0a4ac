PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
KERNELS := $(shell find corpora embeddings features mstlink -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: build demo test lint clean

build: .venv/built

demo: build
	$(BIN)/mstlink demo

test: .venv/extras
	$(BIN)/pytest

# mypy needs the package in its installed shape, so it reads a tree of links.
lint: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter-out %.h,$(KERNELS))
	rm -rf build/typed && mkdir -p build/typed
	cp -rs "$(CURDIR)/mstlink" build/typed/
	cp -rs $(foreach folder,corpora embeddings features bench,"$(CURDIR)/$(folder)") build/typed/mstlink/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy -p mstlink

clean:
	rm -rf build .venv/built
	find corpora embeddings features mstlink -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/extras: .venv/built
	$(BIN)/python -c "import tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*sum(extras.values(), []), sep='\n')" > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	touch $@
