# The Windows roles, driven from outside Wine. docs/crash-testing.md describes the faults.

include tests/faults/wrappers.mk

define faulty_role
$(BUILD)/faults/$(1).exe: $(FAULT_PARTS) $(call objects,release,$(call main_of,$(1))) $(call parts_of,release,$(1))
	$$(call link,release,$$(STATIC) -s @$(FAULT_WRAPS) -Xlinker --wrap=os_now -Xlinker --wrap=main)
endef

$(foreach role,$(FAULTY_ROLES),$(eval $(call faulty_role,$(role))))

FAULTY_STAGE := $(BUILD)/faults/stage

$(FAULTY_STAGE)/$(MANIFEST): $(FAULTY_ROLES:%=$(BUILD)/faults/%.exe) $(UNCONFINED_STAGE)/$(MANIFEST)
	$(call step,COPY)
	$(Q)cp -R $(UNCONFINED_STAGE)/. $(FAULTY_STAGE) && cp $(filter %.exe,$^) $(@D)
	$(Q)for role in $(FAULTY_ROLES); do sed -i \
	    "s/$(call digest_of,$(STAGE)/$(LIBEXEC)/$$role.exe)/$(call digest_of,$(@D)/$$role.exe)/" $@; done

.PHONY: test-faults test-faults-full test-places test-node
TEST_TARGETS += test-faults test-places test-node

test-faults: FAULT_OPTIONS ?= --series renames undo recover-gap --layouts together
test-faults: $(FAULTY_STAGE)/$(MANIFEST)
	$(Q)$(WITH_WINE) python3 -B -m tests.wine.faults $(FAULTY_STAGE) $(FAULT_OPTIONS)

test-faults-full: $(FAULTY_STAGE)/$(MANIFEST)
	$(Q)$(WITH_WINE) python3 -B -m tests.wine.faults $(FAULTY_STAGE) --full $(FAULT_OPTIONS)

test-places: $(UNCONFINED_STAGE)/$(MANIFEST)
	$(Q)YSB_PREFIX=$(abspath $(UNCONFINED_STAGE)) $(WITH_WINE) /usr/bin/python3 -B -m pytest -q -p no:cacheprovider \
	    tests/wine/places_test.py $(PYTEST_FLAGS)

# Under Wine, Node can write only to a file.
test-node: package $(UNCONFINED_STAGE)/$(MANIFEST) $(WINDOWS_RUNTIMES)/node.exe
	$(Q)LAUNCH_TREE=$(UNCONFINED_STAGE) $(WITH_WINE) wine $(WINDOWS_RUNTIMES)/node.exe --test-reporter=spec \
	    tests/wine/node/run.js $(NODE_TESTS) < /dev/null > $(BUILD)/node.log 2>&1; \
	    status=$$?; cat $(BUILD)/node.log; exit $$status
