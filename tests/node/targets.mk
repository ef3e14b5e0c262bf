# The npm package's tests. NODE_TESTS='runs files' selects files.

TEST_TARGETS += test-node

.PHONY: test-node soak-node
test-node: package-files
	$(Q)node tests/node/run.js $(NODE_TESTS)

soak-node: package-files
	$(Q)LEAK_RUNS=10000 nice node tests/node/run.js leaks

.PHONY: test-node-git
test-node-git: deps-node
	$(Q)sh tests/node/from_git.sh
