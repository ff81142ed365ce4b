# A thin front for CMake. docs/building.md lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
NINJA = ninja -C $(BUILD) -j $(JOBS) -k 0
WITH_JDK = JAVA_HOME="$$(scripts/find-jdk)"
MAKEFLAGS += --no-print-directory

.NOTPARALLEL: # Ninja does that, and packages must be installed before anything is built.
.PHONY: all objects undefined debug run test test-ecosystem test-pages test-profilers unit native compare fuzz bench
.PHONY: test-asserts test-races test-collectors test-leaks test-memory test-mixes lint format install package clean
.PHONY: root-aarch64 built-aarch64 test-aarch64-releases test-aarch64 test-aarch64-long package-aarch64

all: $(BUILD)/build.ninja
	@$(NINJA) >&2

$(BUILD)/build.ninja:
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >&2

packages-%:
	@scripts/install-packages $*

objects: $(BUILD)/build.ninja
	@$(NINJA) vm_objects

undefined: $(BUILD)/build.ninja
	-@$(NINJA) vm_objects
	@scripts/undefined-symbols $(BUILD)

debug:
	@$(MAKE) BUILD=build-debug CMAKE_FLAGS=-DTENURE_DEBUG_CHECKS=ON

run: packages-build all
	@$(WITH_JDK) $(BUILD)/bin/tenure $(or $(ARGS),--explain=short examples/Car.java)

# The probes run on each supported release. One that this machine lacks comes from conda-forge.
jdk-%:
	@scripts/find-jdk $* >/dev/null 2>&1 || micromamba create -q -y -p "$(CURDIR)/build-jdks/$*" -c conda-forge openjdk=$*

test: packages-test jdk-17 jdk-21 jdk-25 $(BUILD)/build.ninja
	@$(NINJA) all tests
	@tests/run --build $(BUILD) $(ARGS)

# Debian lacks these. They run on the installed JDK, so they need none of the packages that they depend on.
CONDA_SOFTWARE = pyspark gradle opensearch trino-server
VERSION_OF_pyspark = 4.1
VERSION_OF_gradle = 9
VERSION_OF_opensearch = 2.19.1
VERSION_OF_trino-server = 434
VERSION_OF_geckodriver = 0.37
VERSION_OF_biome = 2.4
$(BUILD)/software/%:
	@micromamba create -q -y -p "$(abspath $@)" -c conda-forge --no-deps $*=$(VERSION_OF_$*)

test-ecosystem: packages-ecosystem all $(CONDA_SOFTWARE:%=$(BUILD)/software/%)
	@TENURE_BUILD=$(BUILD) pytest-3 -v --tb=short tests/ecosystem $(ARGS)

test-leaks: packages-test all
	@$(WITH_JDK) bench/check-leaks $(BUILD)/bin/tenure $(ARGS)

test-memory: packages-test all
	@$(WITH_JDK) bench/check-memory $(BUILD)/bin/tenure $(ARGS)

test-mixes: packages-test all
	@TENURE_BUILD=$(BUILD) $(WITH_JDK) python3 -B tests/launcher/memory_mixes.py $(ARGS)

test-pages: packages-pages $(BUILD)/software/geckodriver all
	@TENURE_BUILD=$(abspath $(BUILD)) $(WITH_JDK) pytest-3 -q --tb=short tests/pages $(ARGS)

test-profilers: packages-profilers all
	@TENURE_BUILD=$(abspath $(BUILD)) pytest-3 -v --tb=short tests/launcher/profilers.py

test-races: packages-test $(BUILD)/build.ninja
	@$(NINJA) race_tests sanitized_mistakes
	@tests/run --build $(BUILD) races

test-asserts: packages-test
	@$(MAKE) BUILD=build-debug CMAKE_FLAGS='$(CMAKE_FLAGS) -DTENURE_DEBUG_CHECKS=ON' all native
	@ninja -C build-debug -j $(JOBS) mistakes
	@tests/run --build build-debug asserts

# A cross build, its tests under emulation, and its packages.
FOR_AARCH64 = $(MAKE) BUILD=build-aarch64 CMAKE_FLAGS='$(CMAKE_FLAGS) --toolchain cmake/aarch64.cmake'
root-aarch64: packages-aarch64
	@scripts/unpack-aarch64-root build-aarch64/root

root-aarch64-%: packages-aarch64 jdk-%
	@scripts/unpack-aarch64-root build-aarch64/root-$* $*

built-aarch64: root-aarch64
	@$(FOR_AARCH64) all native
	@tests/aarch64/emulate build-aarch64/bin/tenure --prepare

test-aarch64: built-aarch64 root-aarch64-25
	@ninja -C build-aarch64 -j $(JOBS) encodings stubs wide_kernels_test >&2
	@pytest-3 -q --tb=short tests/aarch64 $(ARGS)

test-aarch64-long: packages-test test-aarch64
	@$(WITH_JDK) bench/run setup startup apps
	@tests/run --build build-aarch64 arm-probes arm-tools arm-workloads arm-generator

test-aarch64-releases: built-aarch64 root-aarch64-21 root-aarch64-25
	@tests/run --build build-aarch64 arm-releases

package-aarch64: root-aarch64
	@$(FOR_AARCH64) package

test-collectors: packages-test all native
	@tests/run --build $(BUILD) collectors stress

UNIT_TESTS = $(if $(NAME),$(NAME)_test,$(basename $(notdir $(wildcard tests/unit/*_test.c))))
unit: $(BUILD)/build.ninja
	@$(NINJA) build.ninja $(UNIT_TESTS)
	@for name in $(UNIT_TESTS); do $(BUILD)/tests/unit/$$name || exit; done

native: $(BUILD)/build.ninja
	@$(NINJA) native_tests

compare: packages-test all
	@tests/generator/run --keep $(BUILD)/generated --modes-of $(BUILD)/bin/tenure $(ARGS) \
		"$$(scripts/find-jdk)/bin/java -Xint"

fuzz: packages-fuzz
	@$(MAKE) BUILD=build-fuzz CMAKE_FLAGS='-DTENURE_FUZZ=ON -DCMAKE_C_COMPILER=clang'

bench: packages-test all
ifeq ($(firstword $(ARGS)),survey)
	@$(WITH_JDK) TENURE_CACHE=off bench/survey/run --vm $(BUILD)/bin/tenure $(wordlist 2,$(words $(ARGS)),$(ARGS))
else
	@$(WITH_JDK) bench/run --vm $(BUILD)/bin/tenure setup $(ARGS)
	@$(WITH_JDK) bench/run --vm $(BUILD)/bin/tenure bench $(ARGS)
endif

lint: packages-lint $(BUILD)/software/biome $(BUILD)/build.ninja
	@$(NINJA) build.ninja
	@scripts/lint $(BUILD) $(ARGS)

format: packages-lint
	@scripts/lint --format

install: packages-build all
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

package: packages-package all
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages

clean:
	rm -rf build build-*/
