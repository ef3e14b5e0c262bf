# A makefile of its own, run in the directory that holds the unpacked sources. It leaves include/ and lib/.
# These few files are compiled directly: the libraries' own build systems would spend longer on probing.

.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules

objects = $(patsubst %,objects/%.o,$(wildcard $(1)))

define archive
mkdir -p $(@D) && rm -f $@ && $(CROSS)ar qcs $@ $^
endef

objects/%.o: %
	mkdir -p $(@D) && $(CROSS)gcc -w -ffunction-sections -fdata-sections -Iinclude $(OPTIONS) -c -o $@ $<

# What the product links

PRODUCT := $(call objects,msgpack-c/src/*.c jansson/src/*.c xxhash/xxhash.c \
    $(patsubst %,mbedtls/library/%.c,md sha1 sha256 base64 constant_time platform platform_util))

$(PRODUCT): OPTIONS := -O2 -DHAVE_CONFIG_H -D__USE_MINGW_ANSI_STDIO -Imbedtls/library
$(PRODUCT): include/jansson.h

lib/libproduct.a: $(PRODUCT)
	$(archive)

include/jansson.h:
	mkdir -p include
	cp -R msgpack-c/include/. mbedtls/include/mbedtls mbedtls/include/psa xxhash/xxhash.h include
	for name in sysdep.h pack_template.h; do \
	    sed 's/@.*BIG.*@/0/; s/@.*LITTLE.*@/1/' msgpack-c/cmake/$$name.in > include/msgpack/$$name; done
	printf '#define MBEDTLS_%s_C\n' MD SHA1 SHA256 BASE64 > include/mbedtls/config.h
	sed 's/@json_inline@/inline/; s/@json_have_.*@/1/' jansson/src/jansson_config.h.in > include/jansson_config.h
	printf '#define %s 1\n' HAVE_STDINT_H USE_WINDOWS_CRYPTOAPI > include/jansson_private_config.h
	cp jansson/src/jansson.h include

# Criterion, without theories and diffs, which would take libffi and libgit2

NANOMSG := $(call objects,$(filter-out %/poller.c,$(wildcard nanomsg/src/*/*.c nanomsg/src/*/*/*.c)))
BOXFORT := $(call objects,$(filter-out %-elf.c %-mach-o.c %-posix.c %-osx.c,$(wildcard boxfort/src/*.c)) \
    boxfort/src/asm/trampoline-x86_64.S)
CRITERION := $(call objects,nanopb/pb_*.c \
    $(filter-out %/theories.c %/diff.c $(wildcard criterion/src/compat/section-*.c), \
                 $(wildcard criterion/src/*.c criterion/src/*/*.c)))

LEAN := -D_GNU_SOURCE -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x600 -DNN_STATIC_LIB -DBXF_STATIC_LIB
$(NANOMSG): OPTIONS := $(LEAN) -DNN_HAVE_WINDOWS -DNN_HAVE_WINSOCK -DNN_USE_WINSOCK -DNN_MAX_SOCKETS=512
$(BOXFORT): OPTIONS := $(LEAN) -O1 -Iboxfort/include -Iboxfort/src
$(CRITERION): OPTIONS := $(LEAN) -D_CRT_RAND_S -D__USE_MINGW_ANSI_STDIO -DCRITERION_BUILDING_DLL \
    -DPB_ENABLE_MALLOC -DPB_NO_PACKED_STRUCTS -Icriterion/src -Iboxfort/include -Inanopb -Inanomsg \
    $(addprefix -Icriterion/dependencies/,debugbreak klib valgrind/include)
$(BOXFORT) $(CRITERION): include/criterion/criterion.h

lib/libcriterion.a: $(CRITERION) $(BOXFORT) $(NANOMSG)
	$(archive)

# $(call configure,DIRECTORY,SETTINGS), each as NAME or NAME=VALUE
configure = { printf '\#define %s\n' $(2) | sed '/=/!s/$$/ 1/; s/=/ /'; sed '/^\#mesondefine/d' $(1)/config.h.in; } \
    > $(1)/config.h

include/criterion/criterion.h:
	$(call configure,boxfort/src,BXF_ARCH='"x86_64"' BXF_ARCH_X86_64 BXF_BITS=64 BXF_MANGLING=none \
	    BXF_OS_FAMILY=windows BXF_EXE_FMT_PE)
	$(call configure,criterion/src,HAVE_GETCWD HAVE_ISATTY HAVE_STRTOK_S HAVE_WIN32_SYNCHAPI HAVE_WIN32_THREADS \
	    'NN_H=<src/nn.h>' 'NN_REQREP_H=<src/reqrep.h>')
	mkdir -p include && cp -R criterion/include/criterion include
