# Attempts to get out of a run and out of each role. The tests are in tests/system/probing, and run on a
# copy of the staged tree that has the probes in it.

PROBED_ROLES := drafter launcher fsreader fswriter journald egress
PROBE_TREE := $(BUILD)/probe
PROBES := $(addprefix $(PROBE_TREE)/probes/,probe $(PROBED_ROLES) old-landlock)

$(PROBE_TREE)/probes/probe: $(call objects,release,tests/probe/main.c tests/probe/attempts.c)
	$(call link,release,$(STATIC) -s)

$(PROBE_TREE)/probes/old-landlock: $(call objects,release,tests/probe/old_landlock.c) $(call role_objects,launcher)
	$(call link,release,$(STATIC) -s -Xlinker --wrap=syscall)

define probed_role
$(PROBE_TREE)/probes/$(1): $(call objects,release,tests/probe/role.c tests/probe/attempts.c) $(call role_objects,$(1))
	$$(call link,release,$$(STATIC) -s -Xlinker --wrap=os_confine \
	    -Xlinker --wrap=$(if $(filter journald,$(1)),channel_has_unread,serve))
endef

$(foreach role,$(PROBED_ROLES),$(eval $(call probed_role,$(role))))

TEST_TARGETS += test-probe

.PHONY: test-probe
test-probe: stage $(PROBES)
	$(Q)cp -Rf $(STAGE)/. $(PROBE_TREE)
	$(Q)$(SYSTEM_PYTHON) -B tests/system/run.py $(PROBE_TREE) -q $(PYTEST_WORKERS) probing/command.py probing/fenced.py \
	    probing/roles.py $(PYTEST_FLAGS)
