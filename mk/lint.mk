# Formatters and static checks, over the product and its tests alike.

# $(call linted,PATTERN)
linted = $(sort $(shell find $(wildcard $(PRODUCT_FOLDERS)) host/node scripts tests -name '$(1)' -not -path 'scripts/sample/*'))
C_FILES := $(call linted,*.[ch])

# Debian 12 has no ruff.
RUFF ?= $(BUILD)/tools/bin/ruff

$(BUILD)/tools/bin/ruff:
	$(Q)command -v micromamba >/dev/null || { echo 'Install micromamba, or give RUFF=PATH.' >&2; exit 1; }
	$(Q)micromamba create --quiet --yes --prefix $(abspath $(BUILD)/tools) --channel conda-forge ruff

ACTIONLINT ?= $(BUILD)/actionlint/bin/actionlint

$(BUILD)/actionlint/bin/actionlint:
	$(Q)command -v micromamba >/dev/null || { echo 'Install micromamba, or give ACTIONLINT=PATH.' >&2; exit 1; }
	$(Q)micromamba create --quiet --yes --prefix $(abspath $(BUILD)/actionlint) --channel conda-forge actionlint

MYPY ?= $(BUILD)/tools/mypy/bin/mypy

$(BUILD)/tools/mypy/bin/mypy: | $(filter $(BUILD)/%,$(RUFF))
	$(Q)command -v micromamba >/dev/null || { echo 'Install micromamba, or give MYPY=PATH.' >&2; exit 1; }
	$(Q)micromamba create --quiet --yes --prefix $(abspath $(BUILD)/tools/mypy) --channel conda-forge mypy

TIDY_FLAGS := -include scripts/analyzer.h
$(BUILD)/tidy/common/base/error.passed: TIDY_FLAGS :=

WINDOWS_C_FILES := $(strip $(foreach file,$(filter %.c,$(C_FILES)),$(if $(findstring /windows/,$(file)),$(file))))
# The libraries' headers are the same on every system.
$(WINDOWS_C_FILES:%.c=$(BUILD)/tidy/%.passed): TIDY_FLAGS += --target=x86_64-w64-mingw32 $(WINDOWS_API) \
    -idirafter /usr/include

# The default budget of 225,000 goes on the loops of a few functions, and takes most of the time.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=20000

# A file is checked again when it, or any header, changes.
$(BUILD)/tidy/%.passed: %.c $(filter %.h,$(C_FILES)) $(wildcard .clang-tidy tests/.clang-tidy)
	$(call step,TIDY)
	$(Q)clang-tidy --quiet $< -- $(LANGUAGE) $(TIDY_FLAGS) $(ANALYZER_BUDGET) -fno-caret-diagnostics
	$(Q)touch $@

.PHONY: lint lint-format lint-tidy lint-python lint-shell lint-node lint-workflows format
lint: deps-lint deps-node
	$(Q)$(MAKE) $(JOBS) --keep-going --output-sync lint-format lint-python lint-shell lint-node \
	    lint-workflows lint-tidy

lint-format:
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(C_FILES)))

lint-python: $(filter $(BUILD)/%,$(RUFF) $(MYPY))
	$(Q)$(MYPY) --strict --no-error-summary --cache-dir $(BUILD)/mypy clients/python
	$(Q)$(RUFF) check --quiet --no-cache clients launcher scripts tests
	$(Q)$(RUFF) format --quiet --no-cache --diff clients launcher scripts tests

lint-shell:
	$(Q)shellcheck $(call linted,*.sh) .ci/run

lint-workflows: $(filter $(BUILD)/%,$(ACTIONLINT))
	$(Q)$(ACTIONLINT) .github/workflows/*.yml

SCRIPT_FOLDERS := clients/node apps host/node launcher/adapters tests/launch tests/node docs/electron-example

lint-node: package-files
	$(Q)$(NODE_TOOLS)/prettier --log-level warn --check $(SCRIPT_FOLDERS)
	$(Q)$(NODE_TOOLS)/eslint host/node apps tests/launch tests/node
	$(Q)set -e; for project in clients/node tests/node/types/tsconfig*.json; do $(NODE_TOOLS)/tsc --project $$project; done

format: $(filter $(BUILD)/%,$(RUFF)) $(NODE_MODULES)
	$(Q)$(NODE_TOOLS)/prettier --log-level warn --write $(SCRIPT_FOLDERS)
	$(Q)clang-format -i $(C_FILES)
	$(Q)$(RUFF) format --quiet --no-cache clients launcher scripts tests
