# SPDX-License-Identifier: GPL-2.0
# The benchmark. Included by the top-level Makefile, after userspace/build.mk.

# The code generation of Debian's kernels, which patch in POPCNT at boot.
KERNEL_CODEGEN := -O2 -fno-pie -mno-red-zone -mgeneral-regs-only -mpopcnt -fno-jump-tables \
	-mindirect-branch=thunk-extern -mindirect-branch-register -mindirect-branch-cs-prefix \
	-mfunction-return=thunk-extern -mharden-sls=all -fcf-protection=branch \
	-fstack-protector-strong -ftrivial-auto-var-init=zero -fconserve-stack \
	-fno-delete-null-pointer-checks -fno-allow-store-data-races \
	-falign-jumps=1 -falign-loops=1 -falign-functions=16

$(eval $(call flavour,kernel,gcc $$(USER_CFLAGS) $$(KERNEL_CODEGEN) -g,gcc libc6-dev))

# The decoder and its callbacks.
TIMED_SRC := $(DECODER_SRC) $(addprefix userspace/lib/,pass.c pt_pass.c pt_count.c \
	etm_pass.c counts.c image.c)
UNTIMED_SRC := $(wildcard bench/*.c) userspace/ipt/config.c \
	$(filter-out $(TIMED_SRC),$(LIBRARY_SRC))
BENCH_LINK := gcc -no-pie -Wl,--wrap=memcpy,--wrap=memset bench/kernel.S

.PHONY: packages-bench
packages-bench:
	@scripts/need-packages libopencsd-dev

build/obj/user/bench/ranges.o: | packages-bench

build/brtally-time: $(call objects,kernel,$(TIMED_SRC)) $(call objects,user,$(UNTIMED_SRC)) \
		bench/kernel.S
	$(call link,$(BENCH_LINK),-lelf -lipt -lopencsd_c_api)

# Takes PARTS, CORPUS, TRACES, ROUNDS, PEER* and ARM_PEER*: see bench/run.
.PHONY: bench
bench: build/brtally-time build/brtally build/tests/order-capture
	@bench/run
