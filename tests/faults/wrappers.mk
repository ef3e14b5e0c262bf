# What a role is linked with to have faults injected, on either system.

FAULTY_ROLES := fswriter journald
FAULT_WRAPS := $(BUILD)/generated/fault_wraps.txt
FAULT_PARTS := $(call objects,release,$(call files,tests/faults,*.c) generated/fault_wrappers.c) $(FAULT_WRAPS)
SEAM_FILES := tests/faults/seam.py $(wildcard common/os/*.h)

$(BUILD)/generated/fault_wrappers.c: $(SEAM_FILES)
	$(call step,GEN)
	$(Q)python3 -B -m tests.faults.seam source > $@

$(FAULT_WRAPS): $(SEAM_FILES)
	$(call step,GEN)
	$(Q)python3 -B -m tests.faults.seam options > $@
