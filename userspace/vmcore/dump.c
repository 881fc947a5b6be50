// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dump.h"
#include "lib/program.h"

#define CACHED_PAGES	1024
/* What one page's worth of bytes can bring into the cache, with five levels of page tables. */
#define PAGES_PER_READ	(2 * 6)

/* The widest that the module area is in any configuration. */
#define MODULES_START	0xffffffffa0000000ULL
#define MODULES_END	0xffffffffff000000ULL

/* `makedumpfile -F` writes this form to a pipe, and libkdumpfile takes it only rearranged. */
static bool is_flattened(int fd)
{
	char start[sizeof("makedumpfile")];

	return pread(fd, start, sizeof(start), 0) == sizeof(start) &&
	       !memcmp(start, "makedumpfile", sizeof(start));
}

static void open_context(struct bt_dump *dump)
{
	dump->ctx = bt_need(kdump_new());
	/* A mapping of a truncated file would raise SIGBUS. */
	kdump_set_number_attr(dump->ctx, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER);
	kdump_set_number_attr(dump->ctx, "cache.size", CACHED_PAGES);
	if (kdump_open_fd(dump->ctx, dump->fd) ||
	    kdump_set_string_attr(dump->ctx, KDUMP_ATTR_OSTYPE, "linux"))
		bt_die("%s: cannot be read as a crash dump: %s", dump->path,
		       is_flattened(dump->fd) ? "it is flattened; run 'makedumpfile -R' on it" :
						kdump_get_err(dump->ctx));
}

/*
 * libkdumpfile 0.5.1 crashes if it reads an evicted page again just after a missing one,
 * and it searches its cache linearly. So the cache stays small, and is never filled.
 */
static void make_room(struct bt_dump *dump)
{
	kdump_num_t misses = 0;

	kdump_get_number_attr(dump->ctx, "cache.misses", &misses);
	if (misses + PAGES_PER_READ < CACHED_PAGES)
		return;
	kdump_free(dump->ctx);
	open_context(dump);
}

size_t bt_dump_try_read(struct bt_dump *dump, u64 address, void *buf, size_t size)
{
	kdump_status status = KDUMP_OK;
	size_t done = 0;

	while (done < size && status == KDUMP_OK) {
		size_t part = min_t(size_t, size - done, BT_PAGE_SIZE);

		make_room(dump);
		status = kdump_read(dump->ctx, KDUMP_KVADDR, address + done, buf + done, &part);
		done += part;
	}
	return done;
}

void bt_dump_read(struct bt_dump *dump, u64 address, void *buf, size_t size,
		  const char *what)
{
	if (bt_dump_try_read(dump, address, buf, size) < size)
		bt_die("%s: truncated or filtered too much: it lacks %s (%s)", dump->path, what,
		       kdump_get_err(dump->ctx));
}

u64 bt_dump_number(struct bt_dump *dump, u64 address, size_t size, const char *what)
{
	u64 number = 0;

	bt_dump_read(dump, address, &number, size, what);
	return number;
}

char *bt_dump_string(struct bt_dump *dump, u64 address, size_t max)
{
	char *text = bt_need(malloc(max + 1));

	text[bt_dump_try_read(dump, address, text, max)] = '\0';
	return text;
}

char *bt_dump_info(struct bt_dump *dump, const char *key)
{
	char *value;

	return kdump_vmcoreinfo_line(dump->ctx, key, &value) ? bt_format("%s", "") : value;
}

u64 bt_dump_symbol(struct bt_dump *dump, const char *name)
{
	kdump_addr_t address;

	if (kdump_vmcoreinfo_symbol(dump->ctx, name, &address))
		bt_die("%s: its VMCOREINFO lacks %s; is it a kdump of Linux 6.1 or later?",
		       dump->path, name);
	return address;
}

void bt_dump_corrupted(struct bt_dump *dump, const char *what)
{
	bt_die("%s: the crash has corrupted %s", dump->path, what);
}

static bool is_descriptor(struct bt_dump *dump, u64 address)
{
	u64 start[2];

	return bt_dump_try_read(dump, address, start, sizeof(start)) == sizeof(start) &&
	       start[0] == BRTALLY_CRASH_MAGIC && start[1] == address;
}

static void find_descriptor(struct bt_dump *dump)
{
	u64 address = MODULES_START;

	while (address < MODULES_END && !is_descriptor(dump, address))
		address += BT_PAGE_SIZE;
	if (address == MODULES_END)
		bt_die("%s: brtally was not loaded at the crash, or the dump lacks its memory",
		       dump->path);
	bt_dump_read(dump, address, &dump->module, sizeof(dump->module), "our descriptor");
	if (dump->module.version > BRTALLY_CRASH_VERSION)
		bt_die("%s: left by a newer module, in version %u; this program reads version %u",
		       dump->path, dump->module.version, BRTALLY_CRASH_VERSION);
	if (dump->module.size < sizeof(dump->module))
		bt_dump_corrupted(dump, "our descriptor");
}

void bt_dump_open(struct bt_dump *dump, const char *path)
{
	const char *arch = "";
	struct stat status;

	*dump = (struct bt_dump){ path, open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
	if (dump->fd < 0 || fstat(dump->fd, &status))
		bt_die("%s: %m", path);
	if (!S_ISREG(status.st_mode))
		bt_die("%s: not a regular file", path);
	open_context(dump);
	if (kdump_get_string_attr(dump->ctx, KDUMP_ATTR_ARCH_NAME, &arch) ||
	    strcmp(arch, KDUMP_ARCH_X86_64))
		bt_die("%s: not a dump of an x86-64 machine", path);
	bt_dump_number(dump, bt_dump_symbol(dump, "_stext"), 1, "the kernel's text");
	find_descriptor(dump);
}

void bt_dump_close(struct bt_dump *dump)
{
	kdump_free(dump->ctx);
	close(dump->fd);
}
