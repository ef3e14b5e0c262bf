# The commands that come with the npm package, each bundled with its libraries into dist/.

APPS := dist/mcp/main.js dist/centre-page/serve.js dist/centre-page/page.js

# $(call app_sources,FOLDER)
app_sources = $(shell find apps/common apps/$(1) -type f) apps/bundle.mjs dist/index.js

ifneq ($(TARGET),windows)
package-files: $(APPS)
endif

dist/mcp/main.js: $(call app_sources,mcp)
	$(call step,BUNDLE)
	$(Q)node apps/bundle.mjs node apps/mcp/main.ts $@

dist/centre-page/serve.js: $(call app_sources,centre/server)
	$(call step,BUNDLE)
	$(Q)node apps/bundle.mjs node apps/centre/server/main.ts $@

dist/centre-page/page.js: $(call app_sources,centre/page)
	$(call step,BUNDLE)
	$(Q)cp apps/centre/page/index.html $(@D) && node apps/bundle.mjs browser apps/centre/page/main.tsx $@

.PHONY: lint-apps
lint-node: lint-apps
lint-apps: package-files
	$(Q)$(NODE_TOOLS)/tsc --project apps && $(NODE_TOOLS)/tsc --project apps/centre/page
