# System packages, in the groups of scripts/packages.txt. Only these targets install any.

BUILD_PACKAGES := $(if $(EXE),cross,build)
TEST_PACKAGES := $(if $(EXE),wine,test)

.PHONY: deps
deps:
	$(Q)sh scripts/deps.sh install $(BUILD_PACKAGES) $(TEST_PACKAGES)

deps-%: FORCE
	$(Q)sh scripts/deps.sh install $(BUILD_PACKAGES) $*

# A missing library is named once, not by a page of compiler errors.
$(BUILD)/toolchain-found:
	$(Q)CC='$(CC)' sh scripts/deps.sh check $(BUILD_PACKAGES)
	$(Q)mkdir -p $(@D) && touch $@

.PHONY: FORCE
FORCE:
