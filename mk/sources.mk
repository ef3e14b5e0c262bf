# Which files make which program.

ROLES := drafter launcher fsreader fswriter journald maintain $(if $(EXE),,egress)
PROGRAMS := $(ROLES) ysb ysb-bridge

# A program's main.c is in its first folder.
FOLDERS_drafter := launcher/draft launcher/draft/copy launcher/draft/git launcher/draft/named launcher
FOLDERS_launcher := launcher/run launcher/run/fence launcher/run/network launcher
FOLDERS_fsreader := fsreader fsreader/read fsreader/bridge
FOLDERS_fswriter := fswriter
FOLDERS_journald := journald journald/operations
FOLDERS_egress := egress
FOLDERS_maintain := maintain host/core launcher
FOLDERS_ysb := host/cli host/core
FOLDERS_ysb-bridge := clients/shell
FOLDERS_common := common/base common/diff common/git common/net common/os common/paths common/review common/store common/wire common/wire/messages

PRODUCT_FOLDERS := $(sort $(foreach part,common $(PROGRAMS),$(FOLDERS_$(part))))
FILTER_COMPILER := common/os/linux/filters/compile.c
GENERATED_linux := generated/filters.c

# $(call files,FOLDERS,PATTERN), with the target's back end
files = $(sort $(wildcard $(addsuffix /$(2),$(1) $(addsuffix /$(TARGET),$(1)))))
# $(call main_of,PROGRAM) and $(call body_of,PROGRAM): its main.c, and the rest
main_of = $(firstword $(FOLDERS_$(1)))/main.c
body_of = $(filter-out %/main.c,$(call files,$(FOLDERS_$(1)),*.c))

# The bridge's other clients are installed as they are.
CLIENT_FILES := $(sort $(wildcard clients/node/*.c[jt]s clients/python/*.py))

# The launcher has this one in it.
NODE_PRELOAD := launcher/run/network/preload.cjs
$(foreach flavour,release sanitized,$(BUILD)/$(flavour)/launcher/run/network/linux/clients.o): $(NODE_PRELOAD)

PRODUCT_FILES := $(CLIENT_FILES) $(NODE_PRELOAD) $(call files,launcher/adapters,*.*) $(call files,$(PRODUCT_FOLDERS),*.[ch]) \
    $(FILTER_COMPILER)

# Rewritten only when the list changes, so that removing a file also links again.
$(BUILD)/generated/files.txt: FORCE
	@mkdir -p $(@D)
	@echo $(PRODUCT_FILES) | cmp -s - $@ || echo $(PRODUCT_FILES) > $@

$(BUILD)/generated/source_digest.c: $(BUILD)/generated/files.txt $(PRODUCT_FILES)
	$(call step,GEN)
	$(Q)printf 'const char sb_source_digest[] = "%s";\n' \
	    "$$(xargs sha256sum < $< | sha256sum | cut -d' ' -f1)" > $@

$(BUILD)/generated/compile-filters: $(FILTER_COMPILER) | $(BUILD)/toolchain-found
	$(call step,CC)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) -O2 -o $@ $< -lseccomp

$(BUILD)/generated/filters.c: $(BUILD)/generated/compile-filters
	$(call step,GEN)
	$(Q)$< > $@
