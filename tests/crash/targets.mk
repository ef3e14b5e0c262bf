# Installed trees for tests only, in which some roles are linked differently.

CRASH_PYTHON := PYTHONDONTWRITEBYTECODE=1 python3

# $(call test_tree,NAME,ROLES): $(BUILD)/NAME/stage is the staged tree, but with $(BUILD)/NAME/ROLE.
define test_tree
$(BUILD)/$(1)/stage/$(MANIFEST): $(STAGE)/$(MANIFEST) $(addprefix $(BUILD)/$(1)/,$(2))
	$$(call step,GEN)
	$(Q)cp -Rf $(STAGE) $(BUILD)/$(1)
	$(Q)for role in $(2); do $(STRIP) -o $$(@D)/$$$$role $(BUILD)/$(1)/$$$$role || exit; done
	$(Q)sh scripts/manifest.sh $$(@D) $(BUILD)/generated/source_digest.c $(PROGRAMS) > $$@
endef

# $(call role_objects,ROLE): the very objects that the shipped role is linked from
role_objects = $(call objects,release,$(call main_of,$(1))) $(call parts_of,release,$(1))
