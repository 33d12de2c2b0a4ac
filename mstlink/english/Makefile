# Rebuilds the English model, in any empty folder. A stopped run carries on.
#
#     make -f PATH/mstlink/english/Makefile DATA=...

DATA ?= data
JOBS ?= 1
EWT := $(DATA)/ud/en_ewt
GOLD := $(EWT)/train.conllu --dev $(EWT)/dev.conllu
SOURCES := oanc_nonfiction oanc_slate oanc_travel onestop_news stackexchange wikipedia
SILVER_WORDS := 2800000

# The paragraphs in random order: an eighth for the teacher, and the rest for links.
define SHUFFLE
import gzip, random, sys
lines = [line for name in sys.argv[1:] for line in gzip.open(name) if line.strip()]
random.Random(1).shuffle(lines)
open("taught.txt", "wb").writelines(lines[: len(lines) // 8])
open("linked.txt", "wb").writelines(lines[len(lines) // 8 :])
endef
export SHUFFLE

.DELETE_ON_ERROR:
.SECONDARY:

en.mstlink: full.mstlink
	mstlink compact $< --max-size 12MB -o $@

full.mstlink: silver.conllu links/links.json paths
	mstlink train $(GOLD) --silver $< --silver-words $(SILVER_WORDS) --links links --brown paths \
	    --licence "CC BY-SA 4.0" --jobs $(JOBS) -o $@

links/links.json: linked.conllu
	mstlink build-link-embeddings $< --method svd -o links

paths: taught.conllu linked.conllu
	mstlink build-brown-clusters $^ -o $@

silver.conllu: teacher.mstlink taught.conllu
	mstlink parse -m $^ -o $@

teacher.mstlink:
	mstlink geometry train $(GOLD) --encoder FacebookAI/roberta-base --scorer biaffine --epochs 2 -o $@

%.conllu: base.mstlink %.txt
	mstlink parse -m $^ --format text --newlines break --jobs $(JOBS) -o $@

base.mstlink:
	mstlink train $(GOLD) --jobs $(JOBS) -o $@

taught.txt: linked.txt
linked.txt:
	python -c "$$SHUFFLE" $(SOURCES:%=$(DATA)/text/%.txt.gz)
