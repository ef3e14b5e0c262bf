# Faults injected at the os seam. docs/crash-testing.md describes them; FAULT_OPTIONS=--help lists the options.

include tests/faults/wrappers.mk

define faulty_role
$(BUILD)/faults/$(1): $(FAULT_PARTS) $(call role_objects,$(1))
	$$(call link,release,$$(STATIC) @$(FAULT_WRAPS) -Xlinker --wrap=os_now)
endef

$(foreach role,$(FAULTY_ROLES),$(eval $(call faulty_role,$(role))))
$(eval $(call test_tree,faults,$(FAULTY_ROLES)))

TEST_TARGETS += test-faults

.PHONY: test-faults test-faults-full
test-faults: $(BUILD)/faults/stage/$(MANIFEST)
	$(Q)$(CRASH_PYTHON) -m tests.faults $(BUILD)/faults/stage $(FAULT_OPTIONS)

test-faults-full: $(BUILD)/faults/stage/$(MANIFEST)
	$(Q)$(CRASH_PYTHON) -m tests.faults $(BUILD)/faults/stage --full $(FAULT_OPTIONS)
