PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEMO := runs/demo
BUILD_INPUTS := setup.py pyproject.toml upstream/pins.txt $(wildcard upstream/*.py upstream/patches/*/*.patch)
# The tested release, where it is sure to have a wheel. Elsewhere pip picks the newest that has one.
TORCH := torch==2.13.0; sys_platform == "linux" and python_version < "3.15"

.PHONY: demo test pytest test-slow test-oldest scores benchmark benchmark-models lint install

demo: install
	@echo "Training on fixtures/train.gold_conll (log: $(DEMO).log)"
	@mkdir -p runs
	@$(BIN)/allennlp train training_config/quickstart.jsonnet -s $(DEMO) --force \
		> $(DEMO).log 2>&1 || { tail -n 20 $(DEMO).log; exit 1; }
	@$(BIN)/python examples/label_and_score.py $(DEMO)/model.tar.gz fixtures/dev.gold_conll
	@echo; echo "The bundled model, on raw text (its encoder is a download of 500 MB, once):"; echo
	@$(BIN)/srl-syntax label "The council's approval of the plan surprised us." \
		|| echo "So the demo ends without the bundled model."

test: lint pytest

pytest: install
	$(BIN)/pytest -n 2 --dist loadfile

# The long end-to-end tests: training to convergence, killed runs, distributed training and Ray.
test-slow: install
	$(BIN)/pytest -n 2 -m 'slow and not whole_grid'

# The tests on the oldest version of each library that pyproject.toml allows. It needs Python 3.11.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -n 2 --dist loadfile

.venv-oldest/installed: $(BUILD_INPUTS)
	test -x .venv-oldest/bin/python || $(PYTHON) -m venv .venv-oldest
	$(PYTHON) scripts/oldest_versions.py > .venv-oldest/constraints.txt
	.venv-oldest/bin/pip install --quiet -c .venv-oldest/constraints.txt --editable ".[dev,ray,serve]"
	touch $@

# Score any model of English spans: make scores MODEL=runs/mine/model.tar.gz SPLIT=dev
MODEL ?= en
SPLIT ?= dev
scores: install data/ewt data/masc data/gum
	@$(BIN)/python -m benchmarks.evaluate_english $(MODEL) $(SPLIT) $(OPTIONS)

# For the options: make benchmark OPTIONS=--help
benchmark: install data/ewt
	@$(BIN)/python -m benchmarks.allennlp_comparison $(OPTIONS)
	@$(if $(OPTIONS),,$(MAKE) --no-print-directory benchmark-models)

# The bundled models, or any MODELS, side by side.
MODELS ?= en en-small en-large
benchmark-models: install data/ewt
	@$(BIN)/python -m benchmarks.bundled_models $(MODELS) $(OPTIONS)

data/%: | install
	$(BIN)/srl-syntax data $* $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): $(BUILD_INPUTS) upstream/unpacked/STAMP
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable ".[dev,ray,serve]"
	touch $@

# The install makes this file, and is run again if it is gone.
upstream/unpacked/STAMP:
