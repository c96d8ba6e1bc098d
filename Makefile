PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: setup demo study test models

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/python -m tune --study lrt_transformer --data demo --set name=demo \
		--trials 4 --seeds 2 --steps 60 --set members=1 --set 'folds=[]'

study: setup
	$(BIN)/python -m tune --study lrt_transformer

# MELODIES is the corpus that the melody model's card describes.
ship = $(BIN)/python -m tune --study $(1)_best $(2) --json | $(BIN)/python -c "import json, shutil, sys; \
	shutil.copy(json.load(sys.stdin)['results'][0]['model'], 'groovetree/models/$(1).safetensors')"

models: setup
	$(call ship,drums)
	$(call ship,melody,--data '$(MELODIES)')

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
