# Power cuts, which need root. docs/crash-testing.md describes them; POWER_OPTIONS=--help lists the options.

BARRIERS := staged swapped committed
POWER_TOOLS := $(addprefix $(BUILD)/power/tools/,logdisk neighbour)

$(BUILD)/power/tools/logdisk: TOOL_LIBRARIES := -lfuse3
$(BUILD)/power/tools/%: $(BUILD)/release/tests/power/%.o
	$(call step,LINK)
	$(Q)$(CC) -o $@ $< $(TOOL_LIBRARIES) $(LDFLAGS)

$(BUILD)/power/no-%/fswriter: $(call objects,release,tests/power/no_barrier.c) $(call role_objects,fswriter)
	$(call link,release,$(STATIC) $(addprefix -Xlinker --wrap=,barrier_$* os_flush os_bulk_flush session_record))

$(foreach barrier,$(BARRIERS),$(eval $(call test_tree,power/no-$(barrier),fswriter)))

# deps.sh reads the list that lies beside the name it is called by.
power_packages = sh -c '. scripts/deps.sh' tests/power/deps install $(1)

.PHONY: test-power test-power-short power-packages power-headers
deps-lint: power-headers
power-headers:
	$(Q)$(call power_packages,tools)

power-packages: deps
	$(Q)$(call power_packages,tools disks)

test-power: power-packages
	$(Q)$(MAKE) $(JOBS) $(POWER_TOOLS) $(BARRIERS:%=$(BUILD)/power/no-%/stage/$(MANIFEST))
	$(Q)$(CRASH_PYTHON) -m tests.power $(BUILD) $(POWER_OPTIONS)

test-power-short: power-packages
	$(Q)$(MAKE) $(JOBS) $(POWER_TOOLS) stage
	$(Q)$(CRASH_PYTHON) -m tests.power $(BUILD) --short $(POWER_OPTIONS)
