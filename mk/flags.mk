# Compiler and linker settings. CFLAGS and LDFLAGS are the caller's, and come last.

LANGUAGE := -std=gnu17 -D_GNU_SOURCE -I.
WARNINGS := -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers
HARDENING := -fstack-protector-strong -fstack-clash-protection -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
WINDOWS_API := -D_WIN32_WINNT=0x0A00 -DNTDDI_VERSION=0x0A000006 -DWIN32_LEAN_AND_MEAN -DUNICODE \
    -D__USE_MINGW_ANSI_STDIO
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# A flavour is one way to compile every file, into $(BUILD)/FLAVOUR.
CC_release = $(CC)
FLAGS_release := -O2 -g $(HARDENING) -ffunction-sections -fdata-sections

# Under the sanitizers gcc 12 loses the value ranges that show a format cannot be truncated.
CC_sanitized = $(CC)
FLAGS_sanitized := -O1 -g $(SANITIZERS) -Wno-format-truncation

STATIC := -static -Wl,--gc-sections -Wl,-z,relro
STRIP ?= strip

# Asked for on first use. msgpack-c renamed its package and its library in version 6.
MSGPACK = $(eval MSGPACK := $(shell pkg-config --libs msgpack-c 2>/dev/null || pkg-config --libs msgpack))$(MSGPACK)
LIBRARIES = $(MSGPACK) -lmbedcrypto -ljansson -lxxhash -lz -lhttp_parser -lcares -pthread
