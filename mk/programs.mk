# The executables, and the runnable tree in $(STAGE). Their unstripped forms are in $(BUILD)/release/bin.

STAGE := $(BUILD)/stage
LIBEXEC := libexec/ycode-sandbox

# $(call place_of,PROGRAM), relative to the prefix
place_of = $(if $(filter ysb,$(1)),bin,$(LIBEXEC)$(if $(filter ysb-bridge,$(1)),/bridge))/$(1)$(EXE)
# $(call parts_of,FLAVOUR,PROGRAM): all that it links but its main.o
parts_of = $(call objects,$(1),$(call body_of,$(2))) $(BUILD)/$(1)/libcommon.a

define program
$(BUILD)/release/bin/$(1)$(EXE): $(call objects,release,$(call main_of,$(1))) $(call parts_of,release,$(1))
	$$(call link,release,$$(STATIC))

$(STAGE)/$(call place_of,$(1)): $(BUILD)/release/bin/$(1)$(EXE)
	$$(call step,STRIP)
	$(Q)$(STRIP) -o $$@.new $$< && mv -f $$@.new $$@

.PHONY: $(1)
$(1): $(STAGE)/$(call place_of,$(1))
endef

$(foreach name,$(PROGRAMS),$(eval $(call program,$(name))))

EXECUTABLES := $(foreach name,$(PROGRAMS),$(call place_of,$(name)))
CLIENTS := $(addprefix $(LIBEXEC)/bridge/,$(notdir $(CLIENT_FILES)))
ADAPTERS := $(if $(EXE),$(addprefix $(LIBEXEC)/adapters/,adapter.dll adapter.cjs sitecustomize.py))
MANIFEST := $(LIBEXEC)/manifest.json

define client
$(STAGE)/$(LIBEXEC)/bridge/$(notdir $(1)): $(1)
	$$(call step,COPY)
	$(Q)cp $$< $$@
endef

$(foreach file,$(CLIENT_FILES),$(eval $(call client,$(file))))

$(STAGE)/$(MANIFEST): $(addprefix $(STAGE)/,$(EXECUTABLES) $(CLIENTS) $(ADAPTERS)) scripts/manifest.sh
	$(call step,GEN)
	$(Q)sh scripts/manifest.sh $(@D) $(BUILD)/generated/source_digest.c $(PROGRAMS) \
	    $(notdir $(CLIENT_FILES)) $(ADAPTERS:$(LIBEXEC)/%=%) > $@.new && mv -f $@.new $@

SCHEMA := share/ycode-sandbox/policy.schema.json

$(STAGE)/$(SCHEMA): docs/policy.schema.json
	$(call step,COPY)
	$(Q)cp $< $@

.PHONY: stage
stage: $(STAGE)/$(MANIFEST) $(STAGE)/$(SCHEMA)
