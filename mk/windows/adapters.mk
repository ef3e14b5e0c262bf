# What a run's Node and Python load, in adapters/ beside the roles.

ADAPTER_FOLDER := launcher/adapters/windows
ADAPTER_STAGE := $(STAGE)/$(LIBEXEC)/adapters

$(ADAPTER_STAGE)/adapter.dll: $(call objects,release,$(wildcard $(ADAPTER_FOLDER)/*.c))
	$(call step,LINK)
	$(Q)$(CC_release) $(FLAGS_release) -shared -s $(WINDOWS_IMAGE) -o $@ $^

$(ADAPTER_STAGE)/%: $(ADAPTER_FOLDER)/%
	$(call step,COPY)
	$(Q)cp $< $@
