// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

static_assert(sizeof(typeof(vm_flags_clear) *));
