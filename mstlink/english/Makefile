# Builds an English model, in any empty folder. A stopped run carries on. README.md says how this
# recipe differs from that of the bundled file.
#
#     make -f PATH/mstlink/english/Makefile DATA=...

DATA ?= data
JOBS ?= 1
EWT := $(DATA)/ud-2.16/en_ewt
GOLD := $(EWT)/train.conllu --dev $(EWT)/dev.conllu
SOURCES := oanc_nonfiction oanc_slate oanc_travel onestop_news stackexchange wikipedia
TEXTS := $(SOURCES:%=$(DATA)/text/%.txt.gz)
KNOWN := --lexicon $(DATA)/lexicon/wordnet.tsv.gz $(TEXTS:%=--raw-text %)

# The paragraphs in random order. Three quarters make the links. The teacher gets its text from the
# rest, with more weight on Stack Exchange, which is the most like the treebank.
define SHUFFLE
import gzip, random, sys
lines = [(line, "stack" in name) for name in sys.argv[1:] for line in gzip.open(name) if line.strip()]
random.Random(1).shuffle(lines)
held, rest = lines[: len(lines) // 4], lines[len(lines) // 4 :]
open("linked.txt", "wb").writelines(line for line, _ in rest)
open("held.txt", "wb").writelines(line for line, _ in held)
open("taught.txt", "wb").writelines(line for i, (line, web) in enumerate(held) if web or i % 4 == 0)
endef
export SHUFFLE

.DELETE_ON_ERROR:
.SECONDARY:

en.mstlink: full.mstlink
	mstlink compact $< --max-size 12MB -o $@

full.mstlink: silver.conllu links/links.json paths
	mstlink train $(GOLD) $(KNOWN) --silver $< --links links --brown paths \
	    --licence "CC BY-SA 4.0" --jobs $(JOBS) -o $@

links/links.json: linked.conllu
	mstlink build-link-embeddings $< --method svd -o links

paths: held.conllu linked.conllu
	mstlink build-brown-clusters $^ -o $@

silver.conllu: teacher.mstlink taught.conllu
	mstlink parse -m $^ -o $@

teacher.mstlink:
	mstlink geometry train $(GOLD) --encoder FacebookAI/roberta-base --encoder-layers 8 \
	    --scorer biaffine --epochs 2 -o $@

%.conllu: base.mstlink %.txt
	mstlink parse -m $^ --format text --newlines break --jobs $(JOBS) -o $@

base.mstlink:
	mstlink train $(GOLD) $(KNOWN) --jobs $(JOBS) -o $@

held.txt taught.txt: linked.txt
linked.txt:
	python -c "$$SHUFFLE" $(TEXTS)
