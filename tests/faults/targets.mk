# Faults injected at the os seam. docs/crash-testing.md describes them; FAULT_OPTIONS=--help lists the options.

FAULTY_ROLES := fswriter journald
FAULT_WRAPS := $(BUILD)/generated/fault_wraps.txt
FAULT_PARTS := $(call objects,release,tests/faults/inject.c generated/fault_wrappers.c) $(FAULT_WRAPS)
SEAM_FILES := tests/faults/seam.py $(wildcard common/os/*.h)

$(BUILD)/generated/fault_wrappers.c: $(SEAM_FILES)
	$(call step,GEN)
	$(Q)$(CRASH_PYTHON) -m tests.faults.seam source > $@

$(FAULT_WRAPS): $(SEAM_FILES)
	$(call step,GEN)
	$(Q)$(CRASH_PYTHON) -m tests.faults.seam options > $@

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
