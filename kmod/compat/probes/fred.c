// SPDX-License-Identifier: GPL-2.0
#include <linux/cpufeature.h>

static_assert(X86_FEATURE_FRED);
