/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that a process runs code from, at some address. The code is read from the
 * page cache, which needs neither the process nor sleep. No call here sleeps.
 */
#ifndef BRTALLY_USER_MAPPING_H
#define BRTALLY_USER_MAPPING_H

#include <linux/fs.h>
#include <linux/mm_types.h>
#include <linux/refcount.h>

#include "names.h"

struct bt_mapping {
	u64 base;			/* where the file's first byte would be */
	struct file *file;		/* NULL for the vDSO */
	const struct vdso_image *vdso;
	struct timespec64 mtime, ctime;	/* when it was mapped */
	unsigned int nlink;		/* likewise */
	u64 version;			/* likewise */
	bool has_version;		/* only if a write could leave @ctime as it is */
	struct bt_user_name name;
	refcount_t users;
};

/*
 * Describes @vma as if its first byte were at @start. Returns NULL without memory,
 * or if what it holds may differ from a file.
 */
struct bt_mapping *bt_mapping_create(struct vm_area_struct *vma, u64 start);

static inline struct bt_mapping *bt_mapping_get(struct bt_mapping *mapping)
{
	refcount_inc(&mapping->users);
	return mapping;
}

void bt_mapping_put(struct bt_mapping *mapping);

bool bt_mapping_equal(const struct bt_mapping *a, const struct bt_mapping *b);

/* Whether the file cannot have been written since it was mapped. */
bool bt_mapping_is_intact(const struct bt_mapping *mapping);

/* Copies bytes that lie in one page. Fails if that has left memory. Not for NMI context. */
bool bt_mapping_read(const struct bt_mapping *mapping, u64 addr, u8 *buf, size_t size);

#endif
