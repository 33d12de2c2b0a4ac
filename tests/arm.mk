# `make arm`: builds the package for 64-bit ARM, and checks under an emulator that it gives the same
# bytes as on this machine. Needs Debian, with g++-aarch64-linux-gnu and qemu-user-static.
ARM := $(CURDIR)/build/arm
PYTHON := .venv/bin/python
CROSS := aarch64-linux-gnu-
APT := apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDebug::NoLocking=true \
  -oDir::State=$(ARM)/apt -oDir::State::status=/dev/null -oDir::Cache=$(ARM)/apt
VERSION = $(patsubst python%,%,$(notdir $(wildcard $(ARM)/root/usr/include/python3.*)))
# The packages without compiled code come from this machine's environment.
ARM_PATH = $(ARM)/lib:$(ARM)/wheels:$(shell $(PYTHON) -c "import click; print(click.__path__[0])")/..
MODELS := english tests/released/1/pipeline.mstlink tests/released/2/pipeline.mstlink
# $(call compare,CPU,MSTLINK_SIMD,the instruction set that must then be in use)
compare = MSTLINK_SIMD=$(2) PYTHONPATH=$(ARM_PATH) qemu-aarch64-static -cpu $(1) -L $(ARM)/root \
  $(ARM)/root/usr/bin/python3 tests/digests.py --expect $(3) $(MODELS) | diff $(ARM)/expected -

.PHONY: check package
.DELETE_ON_ERROR:

check: package $(ARM)/wheels
	$(PYTHON) tests/digests.py $(MODELS) > $(ARM)/expected
	$(call compare,neoverse-n1,,dotprod)
	$(call compare,cortex-a72,,neon)
	$(call compare,cortex-a72,off,off)
	@echo "ARM gives the same bytes with each instruction set."

package: $(ARM)/root
	CC=$(CROSS)gcc CXX=$(CROSS)g++ LDSHARED="$(CROSS)gcc -shared" LDCXXSHARED="$(CROSS)g++ -shared" \
	CPPFLAGS="-I$</usr/include/python$(VERSION) -idirafter $</usr/include" SETUPTOOLS_EXT_SUFFIX=.so \
	$(PYTHON) setup.py --quiet build --build-base $(ARM) --build-lib $(ARM)/lib

# Debian's Python for ARM is unpacked here, and nothing is installed.
$(ARM)/root:
	mkdir -p $(ARM)/apt/lists/partial $(ARM)/apt/archives/partial
	$(APT) update
	$(APT) install --download-only --no-install-recommends python3-minimal libpython3-dev libstdc++6
	for deb in $(ARM)/apt/archives/*.deb; do dpkg --extract $$deb $@.part || exit; done
	mv $@.part $@

$(ARM)/wheels: | $(ARM)/root
	$(PYTHON) -m pip install --quiet --no-compile --target $@ --only-binary :all: \
	  --python-version $(VERSION) --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
	  numpy backports.zstd
