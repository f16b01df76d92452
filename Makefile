# The front door; CMake does the building.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
MAKEFLAGS += --no-print-directory

C_FILES = $(shell find src tests bench include examples/jit -name '*.[ch]' -o -name '*.cpp')
NODE_MODULES = viewer/node_modules/.package-lock.json

.PHONY: all demo test test-sanitized lint format bench install clean

all:
	@cmake -S . -B $(BUILD) -DCMAKE_INSTALL_PREFIX=$(PREFIX) $(CMAKE_FLAGS) --log-level=WARNING || \
	    { echo "If a package is missing, scripts/setup installs it." >&2; exit 1; }
	@cmake --build $(BUILD) --parallel $(JOBS)

demo:
	@scripts/setup build demo
	@$(MAKE) all
	@scripts/demo $(BUILD)

test:
	@scripts/setup build demo test node
	@$(MAKE) all $(NODE_MODULES) CMAKE_FLAGS="-DWICK_TESTS=ON"
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)
	WICK_BUILD=$(BUILD) npm --prefix viewer test
	WICK_BUILD=$(BUILD) $(PYTHON) -m pytest tests/system

# All that runs in wick's own process, under ASan and UBSan.
test-sanitized:
	@scripts/setup build demo test
	@$(MAKE) all BUILD=$(BUILD)-sanitized CMAKE_FLAGS="-DWICK_TESTS=ON -DWICK_SANITIZE=ON"
	ctest --test-dir $(BUILD)-sanitized --output-on-failure --parallel $(JOBS)
	WICK_BUILD=$(BUILD)-sanitized $(PYTHON) -m pytest tests/system -m "not slow" \
	    -k "not O0 and not with_perf and not sanitized_child"

lint:
	@scripts/setup build test node lint
	clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) all $(NODE_MODULES) BUILD=$(BUILD)-lint CMAKE_FLAGS="-DWICK_TESTS=ON -DWICK_WERROR=ON"
	@scripts/tidy $(BUILD)-lint
	npm --prefix viewer run lint
	$(PYTHON) -m flake8 bench tests
	$(PYTHON) -m mypy --strict bench
	shellcheck scripts/* .ci/run

format:
	clang-format -i $(C_FILES)

bench:
	@scripts/setup build demo bench
	@$(MAKE) all
	$(PYTHON) bench/run.py $(BUILD) $(ONLY)

install: all
	cmake --install $(BUILD)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitized $(BUILD)-lint

$(NODE_MODULES): viewer/package-lock.json
	npm --prefix viewer ci
