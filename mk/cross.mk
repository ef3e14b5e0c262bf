# Compiles the product for Windows without linking or testing it: the quick check that the os seam holds.

.PHONY: cross
cross:
	$(Q)$(MAKE) TARGET=windows deps-cross
	$(Q)$(MAKE) $(JOBS) TARGET=windows objects
