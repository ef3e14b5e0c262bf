# The Debian package: lintian, then an installation by dpkg in a scratch root. The tests are in tests/system/packaged.

.PHONY: test-deb
test-deb: deps-package
	$(Q)$(MAKE) deb
	$(Q)lintian --allow-root --fail-on error,warning $(BUILD)/packages/*.deb
	$(Q)$(SYSTEM_PYTHON) -B tests/system/run.py $(BUILD)/packages -q packaged/deb.py $(PYTEST_FLAGS)
