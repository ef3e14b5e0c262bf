# System packages, in the groups of scripts/packages.txt, which only the `deps` targets install; and npm's.

NODE_MODULES := node_modules/.package-lock.json

BUILD_PACKAGES := $(if $(EXE),cross,build)
TEST_PACKAGES := $(if $(EXE),build wine,test)

.PHONY: deps
deps:
	$(Q)sh scripts/deps.sh install $(BUILD_PACKAGES) $(TEST_PACKAGES) node
	$(Q)$(MAKE) --silent $(NODE_MODULES)

deps-%: FORCE
	$(Q)sh scripts/deps.sh install $(BUILD_PACKAGES) $*

# Inside `npm pack` or `npm install --global`, the caller's settings are in the environment.
$(NODE_MODULES): package-lock.json
	$(Q)sh scripts/deps.sh check node
	$(Q)npm ci --loglevel=error --ignore-scripts --include=dev --no-audit --no-fund --no-global --no-dry-run >&2
	$(Q)touch $@

# A missing library is named once, not by a page of compiler errors.
$(BUILD)/toolchain-found:
	$(Q)CC='$(CC)' sh scripts/deps.sh check $(BUILD_PACKAGES)
	$(Q)mkdir -p $(@D) && touch $@

.PHONY: FORCE
FORCE:
