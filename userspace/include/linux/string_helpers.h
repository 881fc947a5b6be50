/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_STRING_HELPERS_H
#define BRTALLY_LINUX_STRING_HELPERS_H

#include <linux/bits.h>

#define ESCAPE_OCTAL	BIT(3)
#define ESCAPE_NAP	BIT(7)
#define ESCAPE_APPEND	BIT(8)

#endif
