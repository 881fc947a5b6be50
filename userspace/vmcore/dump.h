/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a crashed kernel, through libkdumpfile. Nothing in it can be trusted. */
#ifndef BRTALLY_VMCORE_DUMP_H
#define BRTALLY_VMCORE_DUMP_H

#include <brtally_crash.h>
#include <libkdumpfile/kdumpfile.h>

#define BT_PAGE_SIZE	4096
/* All kernel code lies from here up. */
#define BT_TEXT_START	0xffffffff80000000ULL

struct bt_dump {
	const char *path;
	int fd;
	kdump_ctx_t *ctx;
	struct brtally_crash module;	/* its descriptor */
};

/* Dies unless it is a dump of a kernel in which our module was loaded. */
void bt_dump_open(struct bt_dump *dump, const char *path);
void bt_dump_close(struct bt_dump *dump);

/* Returns how many of the @size bytes the dump has, from the first on. */
size_t bt_dump_try_read(struct bt_dump *dump, u64 address, void *buf, size_t size);

/* These die if the dump lacks the memory, which the message calls @what. */
void bt_dump_read(struct bt_dump *dump, u64 address, void *buf, size_t size,
		  const char *what);
u64 bt_dump_number(struct bt_dump *dump, u64 address, size_t size, const char *what);

/* Returns a string to free(), cut short where the memory is missing or after @max bytes. */
char *bt_dump_string(struct bt_dump *dump, u64 address, size_t max);

/* The value of a line of VMCOREINFO, to free(); empty if there is none. */
char *bt_dump_info(struct bt_dump *dump, const char *key);

/* The address of a symbol in VMCOREINFO, or dies. */
u64 bt_dump_symbol(struct bt_dump *dump, const char *name);

__noreturn void bt_dump_corrupted(struct bt_dump *dump, const char *what);

#endif
