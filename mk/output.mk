# How recipes speak, and how they call make again.

Q := $(if $(V),,@)
SILENT := $(findstring s,$(filter-out -%,$(firstword $(MAKEFLAGS))))

# $(call step,VERB) opens a recipe: one short line, and the target's directory.
step = @$(if $(V)$(SILENT),,printf '  %-6s %s\n' $(1) $(@:$(BUILD)/%=%);) mkdir -p $(@D)

# Every core, unless the caller chose a number.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
