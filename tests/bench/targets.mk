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

.PHONY: bench
bench: deps-bench
	$(Q)$(MAKE) $(JOBS) stage $(BENCH_TOOLS)
	$(Q)python3 -B -m tests.bench $(STAGE) $(BUILD)/bench $(BENCH)
