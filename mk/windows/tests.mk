# Tests under Wine. A folder of tests joins `make test TARGET=windows` by a windows.mk that adds to TEST_TARGETS.

# Goes before a command that runs `wine`.
WITH_WINE := sh scripts/windows/wine.sh $(BUILD)/wine
RUN_SUITE := sh scripts/windows/criterion.sh
LIBCRITERION := $(WINDOWS_LIBRARIES)/lib/libcriterion.a
# What tests/unit/support/windows stands in for
CRITERION += -Wl,--wrap=errors_release,--wrap=NtQueryVolumeInformationFile,--wrap=NtSetInformationFile \
    -Wl,--wrap=NtCreateFile,--wrap=NtReadFile,--wrap=__imp_DeviceIoControl,--wrap=__imp_Sleep

# The object of a file that includes Criterion's headers
$(BUILD)/release/tests/%.o: tests/%.c mk/flags.mk | $(BUILD)/toolchain-found $(LIBCRITERION)
	$(call compile,release)

$(BUILD)/release/tests/unit/%.o: FLAGS_release += -include tests/unit/support/windows/posix.h

# A role that a suite serves to the one that it tests.
PEER_fswriter := journald

UNIT_LISTED := $(addprefix tests/unit/,$(shell grep -o '^[a-z_/]*\.c' tests/unit/windows.txt))
UNIT_LEFT_OUT := $(shell sed -n 's/^- \([^: ]*\).*/\1/p' tests/unit/windows.txt | paste -sd'|')

# $(call unit_files,FOLDER): its windows/ folder, and those of its own files that tests/unit/windows.txt lists
unit_files = $(filter $(1)/%,$(UNIT_LISTED)) $(wildcard $(1)/windows/*.c)
UNIT_SUITES := $(filter-out support,$(foreach folder,$(wildcard tests/unit/*/),\
    $(if $(strip $(call unit_files,$(folder:/=))),$(notdir $(folder:/=)))))

define unit_suite
$(BUILD)/release/unit/$(1).exe: \
        $(call objects,release,$(call unit_files,tests/unit/$(1)) $(call unit_files,tests/unit/support)) \
        $(call objects,release,$(call body_of,$(PEER_$(1)))) \
        $(call parts_of,release,$(filter-out common,$(patsubst host,ysb,$(1))))
	$$(call link,release,$$(CRITERION))

.PHONY: unit-$(1)
unit-$(1): $(BUILD)/release/unit/$(1).exe
	$(Q)$(WITH_WINE) sh scripts/unit.sh '$(1), under Wine' $(RUN_SUITE) $$< \
	    --filter='!($(UNIT_LEFT_OUT))' $$(UNIT_OPTIONS)
endef

$(foreach suite,$(UNIT_SUITES),$(eval $(call unit_suite,$(suite))))

# One server for all suites, which then run in turn.
.PHONY: test-unit
test-unit: $(UNIT_SUITES:%=$(BUILD)/release/unit/%.exe)
	$(Q)$(WITH_WINE) sh -ec 'for suite in $(UNIT_SUITES); do $(MAKE) unit-$$suite; done'
