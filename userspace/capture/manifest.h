/* SPDX-License-Identifier: GPL-2.0 */
/* The file that makes a folder a capture, and lists its parts. */
#ifndef BRTALLY_CAPTURE_MANIFEST_H
#define BRTALLY_CAPTURE_MANIFEST_H

#include <linux/types.h>
#include <stdio.h>

#define BT_CAPTURE_VERSION	1

#define BT_MANIFEST		"manifest"
#define BT_MANIFEST_MAGIC	"brtally capture "
#define BT_MAX_MANIFEST		(64 << 10)
#define BT_PART_SUFFIX		".zst"
#define BT_PART_SNAPSHOT	"snapshot"

#define BT_MAX_PARTS		64
#define BT_PART_NAME_SIZE	32

/* Its file is one Zstandard frame. */
struct bt_part {
	char name[BT_PART_NAME_SIZE];
	u64 file_size;
	u64 size;
	u32 checksum;		/* the frame's own, which is in its last four bytes */
};

struct bt_parts {
	struct bt_part of[BT_MAX_PARTS];
	unsigned int nr;
};

/* Overwrites @text. Returns NULL, or what is wrong. */
const char *bt_manifest_parse(struct bt_parts *parts, char *text);
void bt_manifest_print(FILE *file, const struct bt_parts *parts);

/* The part with that name, or NULL. */
const struct bt_part *bt_part_find(const struct bt_parts *parts, const char *name);

/* The path of a part's file, to free(). */
char *bt_part_path(const char *folder, const char *name);

#endif
