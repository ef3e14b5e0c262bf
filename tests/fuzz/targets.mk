# libFuzzer targets, one for each *_fuzz.c. `make fuzz` runs them in turn; `make fuzz-frames` runs one.
# Corpora last in $(BUILD)/fuzz/corpus, and a failing input is saved in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CORPUS := $(BUILD)/fuzz/corpus

CC_fuzz := clang
# clang 14 calls a variable unused when its cleanup is its only use.
FLAGS_fuzz := -O1 -g -fsanitize=fuzzer-no-link $(SANITIZERS) -Wno-unused-variable
$(eval $(call flavour,fuzz))

$(BUILD)/fuzz/bin/%: $(call objects,fuzz,tests/fuzz/%_fuzz.c tests/fuzz/stored.c) $(BUILD)/fuzz/libcommon.a
	$(call link,fuzz,-fsanitize=fuzzer)

$(BUILD)/fuzz/bin/proxy: $(call objects,fuzz,egress/request.c egress/hello.c)
$(BUILD)/fuzz/bin/journal: $(call parts_of,fuzz,journald)
$(BUILD)/fuzz/bin/bridge: $(call objects,fuzz,launcher/run/bridge_relay.c) $(call parts_of,fuzz,fsreader)

$(BUILD)/fuzz/write-seeds: $(call objects,fuzz,tests/fuzz/seeds.c) $(BUILD)/fuzz/libcommon.a
	$(call link,fuzz,)

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: deps-fuzz
	$(Q)$(MAKE) $(JOBS) $(FUZZERS:%=$(BUILD)/fuzz/bin/%)
	$(Q)set -e; for name in $(FUZZERS); do $(MAKE) fuzz-$$name; done

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/bin/% $(BUILD)/fuzz/write-seeds
	$(Q)mkdir -p $(FUZZ_CORPUS)/$* && $(BUILD)/fuzz/write-seeds $* $(FUZZ_CORPUS)/$*
	$(Q)$< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 -malloc_limit_mb=64 \
	    -artifact_prefix=$(BUILD)/fuzz/$*- $(FUZZ_CORPUS)/$* > $(BUILD)/fuzz/$*.log 2>&1 \
	    || { tail -n 80 $(BUILD)/fuzz/$*.log; exit 1; }
	$(Q)echo "fuzz: $*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"
