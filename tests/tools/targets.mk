# Real tools inside a run, offline and with no policy. Not part of `make test`. What is not on PATH, or
# is where the test's user cannot reach it, is skipped. The tests are in tests/system/manual.

.PHONY: test-tools secret-window
test-tools: stage
	$(Q)$(SYSTEM_PYTHON) -B tests/system/run.py $(STAGE) -v manual/real_work.py $(PYTEST_FLAGS)

# How long a command lives on after a secret has appeared.
secret-window: stage
	$(Q)$(SYSTEM_PYTHON) -B tests/system/run.py $(STAGE) -qs manual/secret_window.py $(PYTEST_FLAGS)
