PYTHON ?= python3
VENV ?= .venv
TORCH ?= torch==2.13.0
BIN := $(abspath $(VENV))/bin
SOURCES := pyproject.toml setup.py $(shell find shared services -type f -not -path '*/__pycache__/*')
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test lint lowest bench chaos models clean

demo: $(VENV)/installed
	@mkdir -p build
	$(BIN)/tds train examples/treebank.mrg --tune examples/train.kbest examples/treebank.mrg -o build/demo.model
	$(BIN)/tds rerank examples/dev.kbest -m build/demo.model --gold examples/dev.gold.mrg -o build/demo.mrg
	@if $(BIN)/tds models en; then \
		set -ex; $(BIN)/tds parse examples/texts/carroll.txt --to tds -o build/alice.jsonl; \
		for n in 1 2 3; do $(BIN)/tds draw build/alice.jsonl --sentence $$n -o build/alice-$$n.svg; done; \
	else echo "Parsing is skipped, since the encoder could not be fetched; the message above says why."; fi

# The tests run in several processes, and threads would only spin beside them.
test: $(VENV)/tools-installed
	sh tests/install-tools.sh
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n 4 --dist loadgroup $(ARGS)

# mypy and import-linter find a package by its folder's name, so they are given links under the installed names.
lint: $(VENV)/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/packages
	@ln -sfn ../../shared/tds build/packages/tds
	@ln -sfn ../../services build/packages/tds_services
	cd build/packages && $(BIN)/mypy --strict --config-file ../../pyproject.toml -p tds -p tds_services
	cd build/packages && $(BIN)/mypy --strict --config-file ../../pyproject.toml ../../models
	cd build/packages && $(BIN)/lint-imports --config ../../pyproject.toml --no-cache

# The oldest release of each library that pyproject.toml allows, with the tests of the plain install.
lowest:
	$(PYTHON) -m venv --clear build/lowest
	build/lowest/bin/python -m pip install --quiet --disable-pip-version-check uv
	TDS_PURE=1 build/lowest/bin/uv pip install --python build/lowest --resolution lowest-direct ".[test]"
	build/lowest/bin/pytest $(or $(ARGS),tests/releases tests/formats/test_readers.py tests/ranking/test_tuned.py)

bench: $(VENV)/installed
	PYTHONPATH=tests:models $(BIN)/python benchmarks/bench.py $(ARGS)

chaos: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python benchmarks/chaos.py $(ARGS)

# It writes into the source, so it runs from an editable install of its own.
models:
	test -x build/editable/bin/python || $(PYTHON) -m venv build/editable
	build/editable/bin/python -m pip install --quiet --disable-pip-version-check $(TORCH)
	build/editable/bin/python -m pip install --quiet --disable-pip-version-check -e ".[train]" lemminflect
	build/editable/bin/python models/remake.py $(ARGS)

clean:
	rm -rf $(VENV) .tools build *.egg-info

# A plain, compiled install, as users get it. It is made again whenever the source changes.
$(VENV)/installed: $(SOURCES)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	rm -rf build/lib.* build/bdist.*
	$(BIN)/python -m pip install --quiet --disable-pip-version-check ".$(EXTRAS)"
	@touch $@

$(VENV)/tools-installed: $(SOURCES)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(TORCH)
	$(MAKE) --no-print-directory --always-make $(VENV)/installed EXTRAS="[test,lint,train]"
	@touch $@
