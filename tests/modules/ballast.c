// SPDX-License-Identifier: GPL-2.0
/* Nearly 2 MiB of NOPs that never run. Unloading them pushes older text out of the journal. */
#include <linux/module.h>

asm(".pushsection .text\n.fill 240000, 8, 0x00841f0f\n.popsection");

MODULE_DESCRIPTION("brtally test: a large module");
MODULE_LICENSE("GPL");
