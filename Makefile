# The front door; CMake does the building.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
MAKEFLAGS += --no-print-directory

C_FILES = $(shell find src tests bench include examples/jit examples/commit examples/fast_path -name '*.[ch]' -o -name '*.cpp')
JULIA_VERSIONS = 1.12 1.10
# By file, since the tests of a file share their recordings.
PYTEST = $(PYTHON) -m pytest tests/system --numprocesses $(JOBS) --dist loadfile --durations 10
SANITIZED_FLAGS = -DWICK_TESTS=ON -DWICK_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1
FUZZ_FLAGS = -DWICK_TESTS=ON -DWICK_SANITIZE=ON -DWICK_FUZZ=ON -DCMAKE_C_COMPILER=clang \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-g1
SECONDS = 30
# Zero picks one.
SEED = 0
RUNS = 330
NODE_MODULES = viewer/node_modules/.package-lock.json

.PHONY: all demo test test-sanitized test-installed stress fuzz lint format bench install deb clean

all:
	@cmake -S . -B $(BUILD) -DCMAKE_INSTALL_PREFIX="$(PREFIX)" $(CMAKE_FLAGS) --log-level=WARNING || \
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
	@for version in $(JULIA_VERSIONS); do scripts/julia $$version || \
	    { echo "JULIA $$version WILL NOT BE TESTED" >&2; test -z "$$WICK_REQUIRE_JULIA" || exit 1; }; done
	WICK_BUILD=$(BUILD) $(PYTEST)

# All that runs in wick's own process, under ASan and UBSan.
test-sanitized:
	@scripts/setup build demo test
	@$(MAKE) all BUILD=$(BUILD)-sanitized CMAKE_FLAGS="$(SANITIZED_FLAGS)"
	ctest --test-dir $(BUILD)-sanitized --output-on-failure --parallel $(JOBS)
	WICK_BUILD=$(BUILD)-sanitized $(PYTEST) --sanitized

# From a clone of the last commit, by CMake and as a package. It needs root.
test-installed:
	@scripts/setup build package test
	tests/installed/run

# RUNS faults, each with the next seed.
stress:
	@scripts/setup build test
	@$(MAKE) all
	WICK_BUILD=$(BUILD) $(PYTHON) -m pytest tests/system/test_stress.py --numprocesses $(JOBS) \
	    --runs $(RUNS) --seed $(if $(filter 0,$(SEED)),$(shell shuf -i 1-999999999 -n 1),$(SEED))

# Each parser, or those in ONLY, for SECONDS. Optimising would take longer than a short run does.
fuzz:
	@scripts/setup build demo test
	@cmake -S . -B $(BUILD)-fuzz $(FUZZ_FLAGS) --log-level=WARNING
	@cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzzers
	$(PYTHON) tests/fuzz/run.py $(BUILD)-fuzz $(SECONDS) $(SEED) $(ONLY)

# The build stays as it is configured here, so that `make test` can use it.
lint:
	@scripts/setup build test node lint
	clang-format --dry-run --Werror $(C_FILES)
	scripts/layers
	@$(MAKE) all $(NODE_MODULES) CMAKE_FLAGS="-DWICK_TESTS=ON -DWICK_WERROR=ON"
	@scripts/tidy $(BUILD)
	npm --prefix viewer run lint
	$(PYTHON) -m flake8 bench tests examples
	$(PYTHON) -m mypy --strict bench
	shellcheck scripts/* bench/*/*.sh .ci/run packaging/wick.bash tests/installed/run tests/installed/main-job \
	    tests/fixtures/record

format:
	clang-format -i $(C_FILES)

bench:
	@scripts/setup build demo bench
	@$(MAKE) all
	$(PYTHON) bench/run.py $(BUILD) $(ONLY)

install: all
	cmake --install $(BUILD)

deb:
	@scripts/setup build package
	@$(MAKE) all PREFIX=/usr
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD) $(BUILD)-sanitized $(BUILD)-fuzz

$(NODE_MODULES): viewer/package-lock.json
	npm --prefix viewer ci
