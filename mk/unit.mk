# A Criterion binary for each folder of tests/unit, run as shipped and under the sanitizers.
#   make unit-fswriter  make unit-sanitized-fswriter  make unit-common UNIT_OPTIONS='--filter=tree/*'

UNIT_SUITES := $(filter-out support,$(notdir $(patsubst %/,%,$(sort $(dir $(wildcard tests/unit/*/*.c))))))

# A role that a suite serves to the one that it tests.
PEER_fswriter := journald

# $(call tested_by,FLAVOUR,SUITE)
tested_by = $(call objects,$(1),$(call body_of,$(PEER_$(2)))) \
            $(call parts_of,$(1),$(filter-out common,$(patsubst host,ysb,$(2))))

# $(call unit_suite,FLAVOUR,SUITE,TARGET)
define unit_suite
$(BUILD)/$(1)/unit/$(2): $(call objects,$(1),$(call files,tests/unit/$(2) tests/unit/support,*.c)) \
                         $(call tested_by,$(1),$(2))
	$$(call link,$(1),-lcriterion)

.PHONY: $(3)
test-unit: $(3)
$(3): $(BUILD)/$(1)/unit/$(2)
	$(Q)sh scripts/unit.sh '$(2), $(1)' $$< $$(UNIT_OPTIONS)
endef

.PHONY: test-unit
$(foreach suite,$(UNIT_SUITES),\
    $(eval $(call unit_suite,release,$(suite),unit-$(suite)))\
    $(eval $(call unit_suite,sanitized,$(suite),unit-sanitized-$(suite))))
