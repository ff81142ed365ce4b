# A thin front for CMake. CONTRIBUTING.md lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
NINJA = ninja -C $(BUILD) -j $(JOBS) -k 0
MAKEFLAGS += --no-print-directory

.PHONY: all objects undefined debug unit native install clean

all: $(BUILD)/build.ninja
	@$(NINJA)

$(BUILD)/build.ninja:
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

objects: $(BUILD)/build.ninja
	@$(NINJA) vm_objects

undefined: $(BUILD)/build.ninja
	-@$(NINJA) vm_objects
	@scripts/undefined-symbols $(BUILD)

debug:
	@$(MAKE) BUILD=build-debug CMAKE_FLAGS=-DTENURE_DEBUG_CHECKS=ON

# `make unit` runs every unit test, `make unit NAME=arena` only tests/unit/arena_test.c.
UNIT_TESTS = $(if $(NAME),$(NAME)_test,$(basename $(notdir $(wildcard tests/unit/*_test.c))))
unit: $(BUILD)/build.ninja
	@$(NINJA) build.ninja $(UNIT_TESTS)
	@for name in $(UNIT_TESTS); do $(BUILD)/tests/unit/$$name || exit; done

native: $(BUILD)/build.ninja
	@$(NINJA) native_tests

install: all
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf build build-*/
