# Objects and libcommon.a, for each flavour.

# $(call objects,FLAVOUR,SOURCES)
objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))

# $(call compile,FLAVOUR) and $(call link,FLAVOUR,OPTIONS) are whole recipes.
define compile
$(call step,CC)
$(Q)$(CC_$(1)) $(LANGUAGE) $(WARNINGS) $(FLAGS_$(1)) $(CFLAGS) -MMD -MP -c -o $@ $<
endef

define link
$(call step,LINK)
$(Q)$(CC_$(1)) $(FLAGS_$(1)) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(2) $(LIBRARIES) $(LDFLAGS)
endef

define flavour
$(BUILD)/$(1)/%.o: %.c mk/flags.mk | $(BUILD)/toolchain-found
	$$(call compile,$(1))

$(BUILD)/$(1)/generated/%.o: $(BUILD)/generated/%.c mk/flags.mk | $(BUILD)/toolchain-found
	$$(call compile,$(1))

$(BUILD)/$(1)/libcommon.a: $(call objects,$(1),$(call body_of,common) $(GENERATED_$(TARGET)) generated/source_digest.c)
	$$(call step,AR)
	$(Q)rm -f $$@ && $(AR) qcs $$@ $$^

-include $(shell find $(BUILD)/$(1) -name '*.d' 2>/dev/null)
endef

$(eval $(call flavour,release))
$(eval $(call flavour,sanitized))
