// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/nospec.h>
#include <linux/string.h>

#include "fs/parse.h"
#include "names.h"

/* The kernel's names end with those of NFS, at 531. */
#define LAST_NAMED_ERRNO	1023

const char *bt_errno_name(int error, char text[BT_ERRNO_NAME_SIZE])
{
	snprintf(text, BT_ERRNO_NAME_SIZE, "%pe", ERR_PTR(-error));
	return text + strlen("-");
}

/* The kernel prints none of these. */
static const struct {
	const char *name;
	int error;
} second_names[] = {
	{ "EWOULDBLOCK", EWOULDBLOCK }, { "EDEADLOCK", EDEADLOCK }, { "ENOTSUP", EOPNOTSUPP },
};

int bt_errno_find(const char *text)
{
	char name[BT_ERRNO_NAME_SIZE];
	unsigned int i;
	u64 number;
	int error;

	text += *text == '-';
	if (!bt_parse_number(text, &number))
		return number <= MAX_ERRNO ? number : 0;
	for (error = 1; error <= LAST_NAMED_ERRNO; error++)
		if (!strcasecmp(text, bt_errno_name(error, name)))
			return error;

	for (i = 0; i < ARRAY_SIZE(second_names); i++)
		if (!strcasecmp(text, second_names[i].name))
			return second_names[i].error;
	return 0;
}

/* The lists from which the kernel builds its own tables. */
#define __SYSCALL(nr, entry, ...)	\
	[nr] = #entry,
#define __SYSCALL_NORETURN		__SYSCALL
#define __SYSCALL_WITH_COMPAT		__SYSCALL

static const char *const entries_64[] = {
#include <asm/syscalls_64.h>
};

static const char *const entries_ia32[] = {
#ifdef CONFIG_IA32_EMULATION
#include <asm/syscalls_32.h>
#endif
};

static const char *const entries_x32[] = {
#ifdef CONFIG_X86_X32_ABI
#include <asm/syscalls_x32.h>
#endif
};

static const struct {
	const char *const *entries;
	size_t nr;
} abis[BT_NR_ABIS] = {
	[BT_ABI_64] = { entries_64, ARRAY_SIZE(entries_64) },
	[BT_ABI_IA32] = { entries_ia32, ARRAY_SIZE(entries_ia32) },
	[BT_ABI_X32] = { entries_x32, ARRAY_SIZE(entries_x32) },
};

/* From the name of the kernel's entry point to the one that programs use. */
static const char *plain_name(const char *name)
{
	static const char *const prefixes[] = { "compat_", "sys_", "ia32_" };
	static const char *const renamed[][2] = {
		{ "newstat", "stat" }, { "newlstat", "lstat" }, { "newfstat", "fstat" },
		{ "newuname", "uname" }, { "sendfile64", "sendfile" }, { "umount", "umount2" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncasecmp(name, prefixes[i], strlen(prefixes[i])))
			name += strlen(prefixes[i]);
	for (i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcasecmp(name, renamed[i][0]))
			return renamed[i][1];
	return name;
}

const char *bt_syscall_name(enum bt_abi abi, unsigned long nr)
{
	const char *name;

	if (nr >= abis[abi].nr)
		return NULL;
	name = plain_name(abis[abi].entries[array_index_nospec(nr, abis[abi].nr)]);
	return strcmp(name, "ni_syscall") ? name : NULL;
}

const char *bt_syscall_find(const char *text)
{
	enum bt_abi abi;
	u64 nr;

	if (!bt_parse_number(text, &nr))
		return bt_syscall_name(BT_ABI_64, nr);
	text = plain_name(text);
	for (abi = 0; abi < BT_NR_ABIS; abi++) {
		for (nr = 0; nr < abis[abi].nr; nr++) {
			const char *name = bt_syscall_name(abi, nr);

			if (name && !strcasecmp(name, text))
				return name;
		}
	}
	return NULL;
}
