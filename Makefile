# Each target makes .venv first, so a bare clone needs only Python 3.11+ and make.
PYTHON ?= python3
PYTEST_ARGS ?=
SEEDS ?= 50

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint kills namespaces entities

demo: .venv/.installed
	$(BIN)/yelpfe demo

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n 2 $(PYTEST_ARGS)

# SIGKILLs the client, the scheduler or a worker at seeded moments. `make test` runs the first three seeds.
kills: .venv/.installed-dev
	KILL_SEEDS=$(SEEDS) $(BIN)/python -m pytest -v tests/cluster/test_kills.py $(PYTEST_ARGS)

# A cluster of separate network namespaces that share only S3. Needs root, iproute2 and SeaweedFS.
namespaces: .venv/.installed-dev
	$(BIN)/python -m tests.cluster.namespaces

# spaCy and its model, for --entities and its tests. Needs micromamba: the model is not on PyPI.
entities: .venv/.installed-entities

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy --strict yelpfe jobs

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("yelpfe needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) -e '.[dev,embed,s3]'
	@touch $@

.venv/.installed-entities: .venv/.installed
	$(INSTALL) -e '.[entities]'
	micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.venv/spacy-model" --channel conda-forge \
		spacy-model-en_core_web_sm=3.8.0
	cp -R .venv/spacy-model/en_core_web_sm* "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
	@touch $@
