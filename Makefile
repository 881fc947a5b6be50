# SPDX-License-Identifier: GPL-2.0
.DEFAULT_GOAL := modules
.PHONY: modules test-modules demo test soak lint clean

VERSION := 0.1.0
KDIR ?= /lib/modules/$(shell uname -r)/build
OUT ?= build

modules:
	@scripts/kbuild '$(KDIR)' '$(OUT)'

test-modules: modules
	@scripts/kbuild '$(KDIR)' '$(OUT)/test-modules' BRTALLY_TESTS=1 \
		KBUILD_EXTRA_SYMBOLS='$(abspath $(OUT))/Module.symvers'

demo:
	@tests/vm/run -t 900 scripts/demo.sh

# The slow builds come first, so that no test's time limit has to cover them.
test: userspace
	@tests/vm/qemu >/dev/null
	@for kernel in 6.1 6.12 debug; do tests/vm/kernel $$kernel >/dev/null || exit; done
	@CORPUS='$(abspath $(CORPUS))' tests/run $(TESTS)

soak:
	@SOAK=1 FUZZ_SECONDS=900 $(MAKE) --no-print-directory test

lint:
	@tests/run tests/host/lint.test

clean:
	rm -rf build

include userspace/build.mk
include bench/build.mk
include packaging/build.mk
