# A node.exe and a python.exe for the tests, from conda-forge. Another directory is taken as it is.

WINDOWS_RUNTIMES ?= $(BUILD)/runtimes

$(WINDOWS_RUNTIMES)/node.exe:
	$(call step,FETCH)
	$(Q)command -v micromamba >/dev/null || { echo 'Install micromamba, or give WINDOWS_RUNTIMES=DIR.' >&2; exit 1; }
	$(Q)rmdir $(@D) 2>/dev/null; micromamba create --quiet --yes --platform win-64 --prefix $(abspath $(@D)) \
	    --channel conda-forge nodejs=22 python=3.12
