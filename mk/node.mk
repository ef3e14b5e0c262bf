# The npm package: host/node compiled into dist/, and the staged executables in native/PLATFORM.
# `make package TARGET=windows` adds those for Windows.

NODE_MESSAGES := host/node/wire/messages.ts
NODE_SOURCES := $(sort $(NODE_MESSAGES) $(shell find host/node -type f -not -name '*.c'))
NODE_TOOLS := node_modules/.bin

.PHONY: package package-files
# Built here, or under -j this make and the next would both build it.
package: $(if $(EXE),stage)
	$(Q)$(MAKE) $(JOBS) TARGET=linux BUILD=$(BUILD:/windows=) package-files
	$(if $(EXE),$(Q)$(MAKE) $(JOBS) package-files)

ifeq ($(TARGET),windows)

package-files: dist/manifest.win32.json

# npm's shim for `ysb` names the Linux file, and cmd.exe tries that name with .cmd after it.
dist/manifest.win32.json: $(STAGE)/$(MANIFEST) $(STAGE)/$(SCHEMA)
	$(call step,COPY)
	$(Q)rm -rf native/win32 && cp -R $(STAGE) native/win32
	$(Q)printf '@"%%~dp0..\\..\\win32\\bin\\ysb.exe" %%*\r\n' > native/linux/bin/ysb.cmd
	$(Q)cp $< $@

else

package-files: dist/manifest.linux.json

$(BUILD)/generated/print-messages: $(call objects,release,host/node/wire/generate.c) $(BUILD)/release/libcommon.a
	$(call link,release,$(STATIC))

# Rewritten only when a table changes, since compiling it takes seconds.
$(NODE_MESSAGES): $(BUILD)/generated/print-messages
	$(Q)$< > $(BUILD)/generated/messages.ts
	$(Q)cmp -s $(BUILD)/generated/messages.ts $@ || cp $(BUILD)/generated/messages.ts $@

dist/index.js: $(NODE_SOURCES) $(NODE_MODULES)
	$(call step,TSC)
	$(Q)rm -rf dist && $(NODE_TOOLS)/tsc --project host/node

# Executables for Windows that were added earlier are now of other sources, and go.
dist/manifest.linux.json: $(STAGE)/$(MANIFEST) $(STAGE)/$(SCHEMA) dist/index.js
	$(call step,COPY)
	$(Q)rm -rf native dist/manifest.*.json && mkdir native && cp -R $(STAGE) native/linux
	$(Q)cp $< $@

endif
