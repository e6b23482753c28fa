PYTHON ?= python3
VENV ?= .venv
# Test processes. Many tests wait for sockets and clocks, so three suit two cores.
JOBS ?= 3
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Quoted for the shell, since the checkout's path may have spaces and apostrophes.
ABSOLUTE_BIN := '$(subst ','\'',$(abspath $(BIN)))'
# Any module in games/ or beside a .pxd may hold constants that the compiled code takes over.
HOT_FOLDERS := $(sort $(dir $(shell find games bot -name '*.pxd')))
HOT_SOURCES := $(foreach folder,$(HOT_FOLDERS),$(wildcard $(addprefix $(folder)*,.py .pxd .h))) \
	$(shell find games -name '*.py')

# Downloading and compiling run side by side. Several goals, as in `make clean demo`, must keep their order.
ifeq ($(word 2,$(MAKECMDGOALS)),)
MAKEFLAGS += --jobs=2
endif

# Most of a dependency is never imported, so Python writes the bytecode at the first import, in place of pip.
INSTALL := install --quiet --no-compile $(PIP_ARGS)
unexport PYTHONDONTWRITEBYTECODE
# Compiling is left to `$(VENV)/compiled`, since pip would hide its progress.
INSTALL_CHECKOUT := ZEITNOT_COMPILE=no PYTHONWARNINGS='ignore:Editable installation' \
	$(BIN)/python -m pip $(INSTALL) --no-build-isolation --editable
BUILD_TOOLS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])

.PHONY: demo build bytecode view test lint format soak bench clean

demo: build
	$(BIN)/zeitnot demo

build: $(VENV)/compiled $(VENV)/installed bytecode

# Workers start often, and should find bytecode even where Python is told to write none.
bytecode: $(VENV)/installed
	@$(BIN)/python -m compileall -q bot games protocol zeitnot

view: $(VENV)/tools
	@$(BIN)/python setup.py --quiet view

test: lint build
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/dev view
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cp pyproject.toml build/view
	cd build/view && $(ABSOLUTE_BIN)/mypy --cache-dir ../mypy --package zeitnot
	cd build/view && $(ABSOLUTE_BIN)/lint-imports --no-cache

format: $(VENV)/dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

soak: $(VENV)/dev build
	$(BIN)/pytest --soak -m soak --timeout 0 -s $(ARGS)

bench: $(VENV)/dev build
	$(BIN)/python -m tests.benchmarks $(if $(DATA),--data "$(DATA)") $(ARGS)

clean:
	rm -rf build *.egg-info $(VENV)
	find games bot \( -name '*.so' -o -name '*.pyd' \) -delete

# A pip that is already there fills the environment seconds sooner than ensurepip, which serves where there is none.
$(VENV)/tools: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "zeitnot needs Python 3.11 or later")'
	@echo "Installing the build tools into $(VENV)"
	@test -d $(BIN) || $(PYTHON) -m venv --without-pip $(VENV)
	@tools=$$($(BIN)/python -c '$(BUILD_TOOLS)'); \
	if $(PYTHON) -m pip --help 2>/dev/null | grep -q -e --python; then \
		$(PYTHON) -m pip --python $(VENV) $(INSTALL) pip $$tools; \
	else \
		$(PYTHON) -m venv $(VENV) && $(BIN)/python -m pip $(INSTALL) $$tools; \
	fi
	@touch $@

$(VENV)/installed: $(VENV)/tools
	@echo "Installing zeitnot and its dependencies"
	@$(INSTALL_CHECKOUT) .
	@touch $@

# OpenSpiel has no wheels for some platforms and Pythons. Tests that need it are then skipped.
$(VENV)/dev: $(VENV)/installed
	@echo "Installing the linters and what the tests need"
	@$(INSTALL_CHECKOUT) '.[dev]'
	@$(INSTALL_CHECKOUT) '.[peers]' --only-binary open_spiel || echo "Going on without OpenSpiel"
	@touch $@

# A stale extension would hide an edited source file.
$(VENV)/compiled: $(VENV)/tools $(HOT_SOURCES) setup.py tools/join_units.py | view
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@
