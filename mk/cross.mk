# Compiles everything outside the linux/ folders for Windows, which keeps the os seam honest.

CC_windows := x86_64-w64-mingw32-gcc
# MinGW's own printf knows %zu, but the compiler checks formats against Microsoft's unless told.
FLAGS_windows := -O2 -D__USE_MINGW_ANSI_STDIO -D__printf__=gnu_printf -isystem $(BUILD)/windows/include

PORTABLE_SOURCES := $(wildcard $(addsuffix /*.c,$(PRODUCT_FOLDERS)))

# These headers are the same on every system. Linking only them keeps Linux's own out of reach.
LIBRARY_HEADERS := msgpack.h msgpack mbedtls psa jansson.h jansson_config.h xxhash.h zlib.h zconf.h

$(BUILD)/windows/include:
	$(call step,GEN)
	$(Q)mkdir $@ && ln -s $(addprefix /usr/include/,$(LIBRARY_HEADERS)) $@

$(eval $(call flavour,windows))
$(call objects,windows,$(PORTABLE_SOURCES)): | $(BUILD)/windows/include

.PHONY: cross cross-objects
cross: deps-cross
	$(Q)$(MAKE) $(JOBS) cross-objects

cross-objects: $(call objects,windows,$(PORTABLE_SOURCES))
