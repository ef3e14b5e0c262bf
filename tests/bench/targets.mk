# Speed and memory against their targets. BENCH='run commit' selects; BENCH=--help lists the options.

BENCH_TOOLS := $(patsubst tests/bench/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/*.c))

$(BENCH_TOOLS): $(BUILD)/bench/%: $(BUILD)/release/tests/bench/%.o $(BUILD)/release/libcommon.a
	$(call link,release,$(STATIC))

$(BUILD)/bench/grow_history: $(call parts_of,release,fswriter)

$(BUILD)/bench/peers/node_modules $(BUILD)/bench/web_project/node_modules: \
        $(BUILD)/bench/%/node_modules: tests/bench/%/package.json
	$(call step,NPM)
	$(Q)cp $< $(@D) && cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts \
	    $(if $(filter web_project,$*),--cache cache --no-omit-lockfile-registry-resolved) && touch node_modules

BENCH_TOOLS += $(BUILD)/bench/peers/node_modules $(BUILD)/bench/web_project/node_modules

# The npm package, laid out as an application would have it. It is given the staged executables.
$(BUILD)/bench/warm.js: tests/bench/warm.js dist/manifest.linux.json $(APPS)
	$(call step,COPY)
	$(Q)rm -rf $(@D)/node_modules && mkdir -p $(@D)/node_modules/ycode-sandbox
	$(Q)cp -R package.json dist $(@D)/node_modules/ycode-sandbox && cp -R node_modules/@msgpack $(@D)/node_modules
	$(Q)cp $< $@

BENCH_TOOLS += $(BUILD)/bench/warm.js

$(BUILD)/bench/bridge.js $(BUILD)/bench/network.js: $(BUILD)/bench/%: tests/bench/%
	$(call step,COPY)
	$(Q)cp $< $@

BENCH_TOOLS += $(BUILD)/bench/bridge.js $(BUILD)/bench/network.js

.PHONY: bench
bench: deps-bench deps-node
	$(Q)$(MAKE) $(JOBS) stage $(BENCH_TOOLS)
	$(Q)python3 -B -m tests.bench $(STAGE) $(BUILD)/bench $(BENCH)
