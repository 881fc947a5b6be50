# SPDX-License-Identifier: GPL-2.0
# The programs that run in user space. Included by the top-level Makefile.

CFLAGS ?= -O2 -g
CLANG ?= clang

# Shared sources rely on the kernel's dialect: see the two -f options.
USER_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Iuserspace/include -Iuserspace -Ikmod -Iuapi \
	-fno-strict-aliasing -fno-strict-overflow \
	-Wall -Wextra -Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers \
	-Werror -MMD -MP -DBT_VERSION='"$(VERSION)"'

DECODER_SRC := $(wildcard kmod/ild/*.c kmod/ild/*/*.c kmod/decode/*.c kmod/decode/*/*.c)
LIBRARY_SRC := $(DECODER_SRC) $(addprefix kmod/view/,edges.c function.c named.c verdict.c) \
	$(wildcard userspace/lib/*.c)
HISTORY_SRC := $(wildcard kmod/history/*.c)
LIBRARY_SRC += $(HISTORY_SRC)
CAPTURE_SRC := $(wildcard userspace/capture/*.c) kmod/snapshot/write.c $(LIBRARY_SRC)
ORDER_SRC := $(wildcard userspace/order/*.c) kmod/view/working_set.c
SOURCE_SRC := $(wildcard userspace/source/*.c userspace/export/*.c)
COMMAND_SRC := $(wildcard userspace/brtally/*.c userspace/diagnose/*.c) \
	$(SOURCE_SRC) $(CAPTURE_SRC) $(ORDER_SRC)

# $(call objects,FLAVOUR,SOURCES)
objects = $(patsubst %,build/obj/$(1)/%.o,$(basename $(2)))

# $(call flavour,NAME,COMPILER AND FLAGS,PACKAGES): one way to compile every source.
define flavour
.PHONY: packages-$(1)
packages-$(1):
	@scripts/need-packages $(3)

build/obj/$(1)/%.o: %.c Makefile userspace/build.mk | packages-$(1)
	@mkdir -p $$(@D)
	$$(call brief,CC,$$@)$(2) -c -o $$@ $$<
endef

# `make V=1` shows whole commands, and `make -s` nothing.
brief = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-7s %s\n' $(1) $(2);))

# $(call link,COMPILER AND FLAGS,LIBRARIES)
link = $(call brief,LD,$@)mkdir -p $(@D) && $(1) $(LDFLAGS) -o $@ $(filter %.o,$^) $(2)

$(eval $(call flavour,user,$$(CC) $$(USER_CFLAGS) $$(CFLAGS),\
	gcc libc6-dev libdw-dev libelf-dev libipt-dev libkdumpfile-dev libzstd-dev))

.PHONY: userspace
userspace: build/brtally build/brtally-ipt build/brtally-vmcore

build/brtally: $(call objects,user,$(COMMAND_SRC))
	$(call link,$(CC) $(CFLAGS),-ldw -lelf -lzstd -lm)

build/brtally-ipt: $(call objects,user,$(wildcard userspace/ipt/*.c) $(CAPTURE_SRC))
	$(call link,$(CC) $(CFLAGS),-lelf -lzstd -lipt)

build/brtally-vmcore: $(call objects,user,$(wildcard userspace/vmcore/*.c) $(CAPTURE_SRC))
	$(call link,$(CC) $(CFLAGS),-lelf -lzstd -lkdumpfile)

# Test programs, which the tests build when they run.

# Signed overflow is defined in the kernel, and KUnit compares across signedness.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Wno-sign-compare

$(eval $(call flavour,checked,$$(CC) $$(USER_CFLAGS) $$(SANITIZE),gcc libc6-dev))
$(eval $(call flavour,fuzz,$$(CLANG) $$(USER_CFLAGS) $$(SANITIZE) -fsanitize=fuzzer-no-link,\
	clang libclang-rt-dev libdw-dev libelf-dev libzstd-dev libzydis-dev))

KUNIT_SRC := $(wildcard $(addprefix tests/kunit/,x86*.c arm*.c etm_*.c pt_*.c tally*.c))
KUNIT_SRC += $(wildcard tests/kunit/history_*.c) $(HISTORY_SRC) kmod/view/function.c \
	kmod/view/verdict.c

build/tests/kunit: $(call objects,checked,tests/host/kunit.c $(KUNIT_SRC) $(DECODER_SRC))
	$(call link,$(CC) $(SANITIZE))

build/tests/history-ipt: $(call objects,user,tests/host/history-ipt.c userspace/ipt/config.c \
		$(LIBRARY_SRC))
	$(call link,$(CC) $(CFLAGS),-lipt -lelf)

build/tests/order: $(call objects,checked,tests/host/kunit.c tests/host/order-property.c \
		$(addprefix userspace/order/,arrange.c kernel.c plan.c usage.c) \
		userspace/lib/program.c kmod/view/function.c)
	$(call link,$(CC) $(SANITIZE))

build/tests/pt-split: $(call objects,checked,tests/host/kunit.c tests/host/pt-split.c \
		tests/kunit/pt_sim.c tests/kunit/pt_rig.c $(LIBRARY_SRC))
	$(call link,$(CC) $(SANITIZE),-lelf)

build/tests/damaged-vmcore: $(call objects,checked,tests/e2e/kdump-damage.c \
		$(wildcard userspace/vmcore/*.c) $(CAPTURE_SRC))
	$(call link,$(CC) $(SANITIZE) -Xlinker --wrap=kdump_read,-lelf -lzstd -lkdumpfile)

build/tests/order-capture: $(call objects,user,tests/host/order-capture.c $(CAPTURE_SRC))
	$(call link,$(CC) $(CFLAGS),-lelf -lzstd)

# For arm64, linked statically so that qemu-aarch64 runs them as they are.

ARM64 := build/arm64
ARM64_PACKAGES := libdw-dev+libelf-dev+libbz2-dev+liblzma-dev+libzstd-dev+zlib1g-dev
ARM64_ROOT := $(ARM64)/$(ARM64_PACKAGES)
ARM64_CC := aarch64-linux-gnu-gcc -static -isystem $(ARM64_ROOT)/usr/include \
	-L$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu

$(eval $(call flavour,arm64,$$(ARM64_CC) $$(USER_CFLAGS) $$(CFLAGS) -Wno-sign-compare,\
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross))

packages-arm64: $(ARM64_ROOT)
$(ARM64_ROOT):
	@scripts/unpack-packages arm64 $@ $(subst +, ,$(ARM64_PACKAGES))

.PHONY: arm64
arm64: $(ARM64)/brtally

$(ARM64)/brtally: $(call objects,arm64,$(COMMAND_SRC))
	$(call link,$(ARM64_CC),-ldw -lelf -lbz2 -llzma -lzstd -lz -lm)

$(ARM64)/kunit: $(call objects,arm64,tests/host/kunit.c $(KUNIT_SRC) $(DECODER_SRC))
	$(call link,$(ARM64_CC))

$(eval $(call flavour,zydis,$$(CC) $$(USER_CFLAGS) -Itests $$(CFLAGS),gcc libc6-dev libzydis-dev))

build/tests/x86-zydis: $(call objects,zydis,tests/host/x86-zydis.c tests/fuzz/x86_zydis.c \
		kmod/ild/x86.c userspace/lib/file.c userspace/lib/program.c)
	$(call link,$(CC) $(CFLAGS),-lZydis)

# tests/fuzz/NAME.c is a target, and tests/fuzz/NAME_*.c are its other parts.
FUZZERS := $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))

.SECONDEXPANSION:
$(FUZZERS): build/fuzz/%: build/obj/fuzz/tests/fuzz/%.o $(call objects,fuzz,$(CAPTURE_SRC)) \
		$$(call objects,fuzz,$$(wildcard tests/fuzz/$$*_*.c))
	$(call link,$(CLANG) $(SANITIZE) -fsanitize=fuzzer,-ldw -lelf -lzstd -lZydis)

build/fuzz/etm: $(call objects,fuzz,$(addprefix tests/kunit/,etm_rig.c etm_sim.c pt_rig.c))
build/fuzz/source: $(call objects,fuzz,$(SOURCE_SRC))
build/fuzz/order: $(call objects,fuzz,$(ORDER_SRC))
build/fuzz/inputs: LDFLAGS += -Wl,--wrap=bt_die

-include $(shell find build/obj -name '*.d' 2>/dev/null)
