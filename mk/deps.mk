# System packages, in the groups of scripts/packages.txt. Only these targets install any.

.PHONY: deps
deps:
	$(Q)sh scripts/deps.sh install build test

deps-%: FORCE
	$(Q)sh scripts/deps.sh install build $*

# A missing library is named once, not by a page of compiler errors.
$(BUILD)/toolchain-found:
	$(Q)CC='$(CC)' sh scripts/deps.sh check build
	$(Q)mkdir -p $(@D) && touch $@

.PHONY: FORCE
FORCE:
