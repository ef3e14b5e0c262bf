# Black-box tests of the staged executables. PYTEST_FLAGS='-k undo' selects some.

TEST_TARGETS += test-system

# Debian's, since its pytest package is for that one only.
SYSTEM_PYTHON ?= /usr/bin/python3

# The tests spend much of their time waiting.
PYTEST_WORKERS ?= -n 4

.PHONY: test-system soak
test-system: stage
	$(Q)$(SYSTEM_PYTHON) -B tests/system/run.py $(STAGE) -q $(PYTEST_WORKERS) $(PYTEST_FLAGS)

soak: stage
	$(Q)nice $(SYSTEM_PYTHON) -B tests/system/run.py $(STAGE) -q -m soak $(PYTEST_FLAGS)
