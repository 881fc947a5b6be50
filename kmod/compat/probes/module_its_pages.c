// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

size_t probe = offsetof(struct module, its_page_array);
