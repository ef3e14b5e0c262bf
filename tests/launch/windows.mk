# The Windows launcher under Wine, which has no AppContainer.
#   test-container    the real AppContainer code, on recording fakes of Win32
#   test-launch       all the rest, through a launcher that confines nothing; LAUNCH_TESTS='cli' selects files

LAUNCH_SOURCES := tests/launch/windows
LAUNCH_BUILD := $(BUILD)/release/$(LAUNCH_SOURCES)
launch_objects = $(call objects,release,$(wildcard $(addprefix $(LAUNCH_SOURCES)/,$(1))))

FAKED_CALLS := $(shell sed -n 's/^FAKE.[A-Z]*, \([A-Za-z]*\),.*/\1/p' $(LAUNCH_SOURCES)/fakes.c)
FAKE_OPTIONS := $(FAKED_CALLS:%=-Wl,--wrap=__imp_%)

# Like the launcher, it needs the adapters beside it.
$(LAUNCH_BUILD)/container.exe: $(call launch_objects,*_test.c fakes.c rig.c) $(call parts_of,release,launcher) \
        $(call objects,release,$(call unit_files,tests/unit/support)) | $(ADAPTERS:%=$(STAGE)/%)
	$(call link,release,$(CRITERION) $(FAKE_OPTIONS))
	$(Q)cp -R $(ADAPTER_STAGE) $(@D)

$(LAUNCH_BUILD)/launcher.exe: $(call objects,release,$(call main_of,launcher)) $(call launch_objects,unconfined.c) \
        $(filter-out %/appcontainer.o,$(call parts_of,release,launcher))
	$(call link,release,$(STATIC) -s)

$(LAUNCH_BUILD)/steps.exe: $(call launch_objects,steps.c) $(call parts_of,release,maintain)
	$(call link,release,$(STATIC) -s)

$(LAUNCH_BUILD)/denials.dll: $(call launch_objects,denials.c) \
        $(call objects,release,$(ADAPTER_FOLDER)/imports.c $(ADAPTER_FOLDER)/places.c)
	$(call link,release,-shared -s $(WINDOWS_IMAGE))

# The staged tree, with the test launcher in it and in its manifest.
UNCONFINED_STAGE := $(BUILD)/unconfined
digest_of = $$(sha256sum < $(1) | cut -d' ' -f1)

$(UNCONFINED_STAGE)/$(MANIFEST): $(addprefix $(LAUNCH_BUILD)/,launcher.exe steps.exe denials.dll) $(STAGE)/$(MANIFEST)
	$(call step,COPY)
	$(Q)cp -R $(STAGE)/. $(UNCONFINED_STAGE) && cp $(filter-out %.json,$^) $(@D)
	$(Q)sed -i "s/$(call digest_of,$(STAGE)/$(LIBEXEC)/launcher.exe)/$(call digest_of,$<)/" $@

.PHONY: test-container test-launch
TEST_TARGETS += test-container test-launch

test-container: $(LAUNCH_BUILD)/container.exe
	$(Q)$(WITH_WINE) sh scripts/unit.sh 'the container, on fakes' $(RUN_SUITE) $< $(UNIT_OPTIONS)

# Under Wine, Node can write only to a file.
test-launch: package $(UNCONFINED_STAGE)/$(MANIFEST) $(WINDOWS_RUNTIMES)/node.exe
	$(Q)LAUNCH_TREE=$(UNCONFINED_STAGE) SHIPPED_TREE=$(STAGE) $(WITH_WINE) wine $(WINDOWS_RUNTIMES)/node.exe \
	    --test-force-exit --test-reporter=spec tests/launch/run.js $(LAUNCH_TESTS) < /dev/null > $(BUILD)/launch.log 2>&1; \
	    status=$$?; cat $(BUILD)/launch.log; exit $$status
