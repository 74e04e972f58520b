PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
RECENT := import sys; sys.version_info >= (3, 11) or sys.exit("parmex needs Python 3.11 or later: make PYTHON=python3.12")
OPEN ?= ../shared/open
OUTSIDE ?= ../shared/outside
PAWSX ?= ../shared/pawsx-dev-es.tsv
SPACY_MODEL := es_core_news_md

ifneq ($(wildcard ../shared/upstream),)
export PARMEX_SOURCE ?= $(abspath ../shared/upstream)
endif

.PHONY: run test test-base install lint bench align rewrite meaning graphs results reference

run: .venv/base
	$(BIN)/parmex run

test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# The base install alone, on the newest Python that conda-forge has.
test-base:
	test -x .venv/newest/bin/python || micromamba create --quiet --yes --prefix $(abspath .venv/newest) --channel conda-forge python pip
	.venv/newest/bin/python -m pip install --quiet --disable-pip-version-check . pytest hypothesis
	.venv/newest/bin/pytest tests/test_base_install.py tests/files/test_reading.py

install: .venv/extras .venv/spacy-model

lint: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Every timing of docs/speed.md, in about an hour.
bench: install
	set -e; for name in starting training prediction inference streaming mining reuse_speed building scoring gpu; do $(BIN)/python benchmarks/$$name.py; done
	$(BIN)/python benchmarks/dedupe_speed.py --outside $(OUTSIDE)
	$(BIN)/python benchmarks/dedupe_speed.py --outside $(OUTSIDE) --growth

# The trained systems that ship in the package.
align rewrite: .venv/extras
	$(BIN)/parmex train $@ --out baselines/parmex_baselines/data/$@

meaning: .venv/extras
	$(BIN)/python benchmarks/ship_meaning.py $(OPEN) --outside $(OUTSIDE) --pawsx $(PAWSX)

graphs: .venv/extras
	$(BIN)/python benchmarks/ship_graphs.py

# The tables of docs/results.md, from the stored predictions.
results: .venv/base
	$(BIN)/python benchmarks/results.py

# docs/python.md and docs/commands.md.
reference: .venv/base
	$(BIN)/python docs/reference.py

# An attempt that failed may have left an environment without pip, or with a Python that is too old.
.venv/made:
	@$(PYTHON) -c '$(RECENT)'
	$(BIN)/python -c '$(RECENT); import pip' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	touch $@

.venv/base: setup.cfg | .venv/made
	$(PIP) --editable .
	touch $@

.venv/extras: setup.cfg | .venv/made
	$(PIP) --editable ".[app,neural,spacy,translate,plot,mine,ocr,mteb,inspect,dev]"
	touch $@ .venv/base

# PyPI has no current Spanish model for spaCy: it comes from conda-forge, or from spaCy's own releases.
.venv/spacy-model: | .venv/extras
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath .venv/conda) --channel conda-forge --no-deps spacy-model-$(SPACY_MODEL) && \
		find .venv/conda -type d -name '$(SPACY_MODEL)*' -prune -exec cp -R {} .venv/lib/python3.*/site-packages \; ; \
	else \
		$(BIN)/python -m spacy download $(SPACY_MODEL); \
	fi && touch $@ || echo "The spaCy model could not be installed, so abu and frscic will not run." >&2
