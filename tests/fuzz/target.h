/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_FUZZ_TARGET_H
#define BRTALLY_FUZZ_TARGET_H

#include <linux/types.h>

/* What libFuzzer calls. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* A target that is linked with --wrap=bt_die defines this, and gets those calls. */
__noreturn void __wrap_bt_die(const char *format, ...);

#endif
