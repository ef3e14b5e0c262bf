# The system tests on Debian 12's Linux 6.1, in a virtual machine. PYTEST_FLAGS='-k undo' selects some.

OLD_KERNEL := $(BUILD)/old-kernel

$(OLD_KERNEL)/vmlinuz: tests/old_kernel/fetch.sh
	$(call step,FETCH)
	$(Q)sh $< $(@D) $(KERNEL_PACKAGE)

.PHONY: test-old-kernel old-kernel-shell old-kernel-ready
old-kernel-ready: deps
	$(Q)sh -c '. scripts/deps.sh' tests/old_kernel/deps install machine
	$(Q)$(MAKE) $(JOBS) stage $(OLD_KERNEL)/vmlinuz

test-old-kernel: old-kernel-ready
	$(Q)sh tests/old_kernel/boot.sh $(OLD_KERNEL) $(STAGE) \
	    python3 -B /mnt/tests/run.py /mnt/stage -q $(PYTEST_FLAGS)

old-kernel-shell: old-kernel-ready
	$(Q)sh tests/old_kernel/boot.sh $(OLD_KERNEL) $(STAGE) sh
