# make            a runnable tree in $(BUILD)/stage
# make install    that tree, copied to $(DESTDIR)$(PREFIX)
# make deb        a Debian package, in $(BUILD)/packages
# make demo       the main job, on a sample project
# make test       unit, system, fault and Node tests
# make package    the npm package's dist/ and native/; `npm pack` does it too
# make lint, make cross, make fuzz, make bench
#
# TARGET=windows cross-builds for Windows x64, and tests under Wine.
# V=1 shows every command. Reading these files must need no compiler: `make deps` may be about to install it.

BUILD ?= build
PREFIX ?= /usr/local
TARGET := linux

ifeq ($(TARGET),windows)
override BUILD := $(BUILD:/windows=)/windows
EXE := .exe
else ifneq ($(TARGET),linux)
$(error TARGET is linux or windows)
endif

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include mk/output.mk mk/deps.mk mk/sources.mk mk/flags.mk $(if $(EXE),mk/windows/target.mk)
include mk/compile.mk mk/programs.mk mk/install.mk mk/node.mk mk/apps.mk
ifeq ($(TARGET),windows)
include mk/windows/adapters.mk mk/windows/runtimes.mk mk/windows/tests.mk
-include tests/*/windows.mk
else
include mk/unit.mk mk/cross.mk mk/lint.mk mk/package.mk
-include tests/*/targets.mk
endif

.PHONY: all demo test clean

all: stage

demo: deps
	$(Q)$(MAKE) $(JOBS) stage
	$(Q)sh scripts/demo.sh $(STAGE)/bin/ysb

# One suite at a time, so that no suite's timing depends on another's load.
test: deps
	$(Q)$(MAKE) $(JOBS) test-unit stage
	$(Q)set -e; for target in $(TEST_TARGETS); do $(MAKE) $(JOBS) $$target; done

clean:
	$(Q)rm -rf $(BUILD) dist native $(NODE_MESSAGES)
