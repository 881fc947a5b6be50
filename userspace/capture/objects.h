/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the records that tell which builds of the code ran, and where. */
#ifndef BRTALLY_CAPTURE_OBJECTS_H
#define BRTALLY_CAPTURE_OBJECTS_H

#include <brtally_snapshot.h>
#include <linux/seq_file.h>

/* A larger file of user code leaves no symbols in a capture. */
#define BT_MAX_ELF	(16ULL << 30)

#define BT_HEX_DIGITS	"0123456789abcdef"

/* @build_id is in hex, or empty. */
void bt_write_object(struct seq_file *m, enum brtally_object_kind kind, const char *name,
		     const char *build_id);
/* Of the latest object. An @address of 0 is one that the kernel hides, and is left out. */
void bt_write_section(struct seq_file *m, const char *name, u64 address);

/* These write what can be found out on this machine, and pass over the rest. */
void bt_write_running_kernel(struct seq_file *m);
void bt_write_user_file(struct seq_file *m, const char *path);

/* Returns a string to free(). */
char *bt_hex(const u8 *bytes, size_t size);

#endif
