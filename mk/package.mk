# Shell completion, which `make install` adds to the staged tree, and the Debian package of both.

COMPLETION := $(BUILD)/completion
COMPLETION_FILES :=

# $(call completion,SOURCE,PLACE)
define completion
COMPLETION_FILES += share/$(2)
$(COMPLETION)/share/$(2): scripts/completion/$(1)
	$$(call step,COPY)
	$(Q)cp $$< $$@
endef

$(eval $(call completion,candidates.sh,ycode-sandbox/candidates.sh))
$(eval $(call completion,ysb.bash,bash-completion/completions/ysb))
$(eval $(call completion,ysb.zsh,zsh/site-functions/_ysb))
$(eval $(call completion,ysb.fish,fish/vendor_completions.d/ysb.fish))

.PHONY: install-completion deb
install: install-completion
install-completion: $(addprefix $(COMPLETION)/,$(COMPLETION_FILES))
	$(Q)sh scripts/install.sh $(COMPLETION) "$(DESTDIR)$(PREFIX)" $(COMPLETION_FILES)

DEB := $(BUILD)/deb

deb: deps-deb
	$(Q)rm -rf $(DEB) $(BUILD)/packages/*.deb && mkdir -p $(BUILD)/packages
	$(Q)$(MAKE) $(JOBS) install DESTDIR=$(DEB) PREFIX=/usr
	$(Q)sh scripts/deb/build.sh $(DEB) $(BUILD)/packages
