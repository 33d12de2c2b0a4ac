PYTHON ?= python3
# Pinned, so that a CPU build of this version, where pip can find one, spares gigabytes of CUDA.
TORCH ?= torch==2.13.0
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Packages are installed without bytecode, so Python must keep that of the modules that it imports.
unexport PYTHONDONTWRITEBYTECODE
KERNELS := $(shell find corpora embeddings features mstlink -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: build demo test lint package arm fuzz clean

build: .venv/built .venv/models

demo: build
	$(BIN)/mstlink demo

# The workers fill the cores, so PyTorch's idle threads must sleep rather than spin.
test: .venv/extras .venv/models
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

# mypy needs the package in its installed shape, so it reads a tree of links.
lint: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter-out %.h,$(KERNELS))
	rm -rf build/typed && mkdir -p build/typed
	cp -rs "$(CURDIR)/mstlink" build/typed/
	cp -rs $(foreach folder,corpora embeddings features bench,"$(CURDIR)/$(folder)") build/typed/mstlink/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy -p mstlink

# Both distributions, each a wheel built from its sdist. They are then tried away from this folder.
package: .venv/built
	rm -rf dist && $(BIN)/python -m venv build/builder && build/builder/bin/pip install --quiet build
	build/builder/bin/python -m build --quiet
	build/builder/bin/python -m build --quiet --outdir dist models
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && $(BIN)/python -m venv "$$folder" && \
	cd "$$folder" && bin/pip install --quiet --no-compile "$(CURDIR)"/dist/*.whl && bin/mstlink demo && \
	bin/python "$(CURDIR)/tests/every_language.py"

arm: .venv/built
	$(MAKE) --file tests/arm.mk

# Each target runs for FUZZ_SECONDS, on a build with AddressSanitizer and bounds checks. Needs gcc.
# Atheris's own sanitizer is preloaded, because gcc's would hide the coverage from it.
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= parse treebank trees resources model
fuzz: build/fuzz/built
	cd build/fuzz && for target in $(FUZZ_TARGETS); do \
	  LD_PRELOAD="$$(echo $$PWD/lib/*/site-packages/asan_with_fuzzer.so) $$(gcc -print-file-name=libstdc++.so)" \
	  ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
	  bin/python "$(CURDIR)/tests/fuzz.py" $$target -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

build/fuzz/built: .venv/extras $(shell find corpora embeddings features mstlink -name '*.py')
	$(BIN)/python -m venv build/fuzz && rm -f build/fuzz/*.tar.gz
	$(BIN)/python -m build --quiet --sdist --outdir build/fuzz
	MSTLINK_CHECKED=1 build/fuzz/bin/pip install --quiet atheris build/fuzz/*.tar.gz
	touch $@

clean:
	rm -rf build .venv/built
	find corpora embeddings features mstlink -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/models: models/pyproject.toml .venv/built
	$(BIN)/pip install --quiet --no-compile --editable ./models
	touch $@

.venv/extras: .venv/built
	$(BIN)/python -c "import tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*sum(extras.values(), []), sep='\n')" > $@.txt
	$(BIN)/pip install --quiet --no-compile $(TORCH) --requirement $@.txt
	touch $@
