# Copies the staged tree to $(DESTDIR)$(PREFIX).

.PHONY: install
install: stage
	$(Q)sh scripts/install.sh $(STAGE) "$(DESTDIR)$(PREFIX)" $(EXECUTABLES) $(CLIENTS) $(ADAPTERS) \
	    $(SCHEMA) $(MANIFEST)
