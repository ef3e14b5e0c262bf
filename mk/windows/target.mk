# TARGET=windows: the same rules, with MinGW-w64 and the windows/ folders, in $(BUILD)/windows.

CROSS := x86_64-w64-mingw32-
WINDOWS_CC ?= $(CROSS)gcc
CC_release = $(WINDOWS_CC)
AR := $(CROSS)ar
STRIP := $(CROSS)strip

# Unpacked and built on first use. Another directory, which builds may share, is taken as it is.
LIBRARY_RECIPES := $(if $(WINDOWS_LIBRARIES),,mk/windows/libraries.mk)
WINDOWS_LIBRARIES ?= $(BUILD)/libraries

# MinGW's own printf knows %zu, but the compiler checks formats against Microsoft's unless told.
FLAGS_release := -O2 -g -fstack-protector-strong -D_FORTIFY_SOURCE=2 \
    $(WINDOWS_API) -D__printf__=gnu_printf -isystem $(WINDOWS_LIBRARIES)/include

# -municode starts at the seam's wmain, which gives main its arguments in UTF-8.
WINDOWS_IMAGE := -static -Wl,--stack,0x800000,--dynamicbase,--high-entropy-va,--nxcompat
STATIC := $(WINDOWS_IMAGE) -Wl,--gc-sections -municode
LIBRARIES = -L$(WINDOWS_LIBRARIES)/lib -lproduct -lz -lntdll -lbcrypt -lws2_32 -luserenv -lole32
CRITERION := $(WINDOWS_IMAGE) -lcriterion -lmswsock

# $(call library,NAME,SOURCE_PACKAGES)
define library
$(WINDOWS_LIBRARIES)/lib/lib$(1).a: $(LIBRARY_RECIPES)
	$$(call step,BUILD)
	$(Q)sh scripts/windows/sources.sh $(WINDOWS_LIBRARIES) $(2)
	+$(Q)$$(MAKE) -s -B -C $(WINDOWS_LIBRARIES) -f $(CURDIR)/mk/windows/libraries.mk \
	    CROSS=$(CROSS) lib/lib$(1).a
endef

$(eval $(call library,product,msgpack-c mbedtls jansson xxhash))
$(eval $(call library,criterion,criterion boxfort nanomsg nanopb))

$(WINDOWS_LIBRARIES)/lib/libcriterion.a: | $(WINDOWS_LIBRARIES)/lib/libproduct.a
$(WINDOWS_LIBRARIES)/lib/libproduct.a: | $(BUILD)/packages-found
$(BUILD)/toolchain-found: | $(WINDOWS_LIBRARIES)/lib/libproduct.a

$(BUILD)/packages-found:
	$(Q)sh scripts/deps.sh check cross
	$(Q)mkdir -p $(@D) && touch $@

# Its headers choose between importing and exporting, and this copy is linked statically.
$(BUILD)/release/tests/%.o: FLAGS_release += -DCRITERION_BUILDING_DLL

.PHONY: objects
objects: $(patsubst %.c,$(BUILD)/release/%.o,$(call files,$(PRODUCT_FOLDERS),*.c))
