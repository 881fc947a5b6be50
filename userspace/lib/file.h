/* SPDX-License-Identifier: GPL-2.0 */
/* Whole files in memory. These die, naming the file, unless it is regular and readable. */
#ifndef BRTALLY_LIB_FILE_H
#define BRTALLY_LIB_FILE_H

#include <linux/types.h>

/* Returns a copy to free(), followed by a NUL. Dies if the file exceeds @limit bytes. */
void *bt_file_read(const char *path, size_t limit, size_t *size);

/* Never returns NULL, even for an empty file. */
const u8 *bt_file_map(const char *path, size_t *size);
void bt_file_unmap(const u8 *bytes, size_t size);

/* Lets go of the memory behind part of a mapping. It stays readable. */
void bt_file_release(const u8 *bytes, size_t size);

/* Whether the others would find a regular file that they may read. This one never dies. */
bool bt_file_exists(const char *path);

struct bt_file {
	char *path;
	const u8 *bytes;
	size_t size;
};

/* Mapped files, each once. A zeroed set is empty. */
struct bt_files {
	void *tree;
};

const struct bt_file *bt_files_map(struct bt_files *files, const char *path);
void bt_files_free(struct bt_files *files);

#endif
