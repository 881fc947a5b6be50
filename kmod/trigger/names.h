/* SPDX-License-Identifier: GPL-2.0 */
/* The names of errors and system calls, as this kernel has them. */
#ifndef BRTALLY_TRIGGER_NAMES_H
#define BRTALLY_TRIGGER_NAMES_H

#include <linux/types.h>

#define BT_ERRNO_NAME_SIZE	32

enum bt_abi {
	BT_ABI_64,
	BT_ABI_IA32,
	BT_ABI_X32,
	BT_NR_ABIS
};

/* Returns the name of @error, which is positive, or else its number; it is within @text. */
const char *bt_errno_name(int error, char text[BT_ERRNO_NAME_SIZE]);

/* @text is a name in any case or a number, with or without a minus. Returns 0 if it is neither. */
int bt_errno_find(const char *text);

/* NULL if there is no such call. A call has the same name in each ABI. Safe in any context. */
const char *bt_syscall_name(enum bt_abi abi, unsigned long nr);

/* @text is a name in any case, or an x86-64 number. Returns bt_syscall_name() of it, or NULL. */
const char *bt_syscall_find(const char *text);

#endif
