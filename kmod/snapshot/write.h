/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the records of a snapshot. */
#ifndef BRTALLY_SNAPSHOT_WRITE_H
#define BRTALLY_SNAPSHOT_WRITE_H

#include <linux/seq_file.h>

#include "format.h"
#include "view/profile.h"

#define BT_RECORD_ALIGN		8
/* The most trace in one record. */
#define BT_PACKETS_STEP		(256U << 10)

/* A record whose body is @start and then @rest. Either may be empty. */
void bt_write_record(struct seq_file *m, u16 type, const void *start, size_t start_size,
		     const void *rest, size_t rest_size);

/* The head, the symbols, the counts and the losses. */
void bt_write_counts(struct seq_file *m, const struct bt_profile *profile,
		     const u64 loss[BT_NR_LOSSES]);

void bt_write_irq_entries(struct seq_file *m, const u64 *entries, u32 nr);

/* @type is BRTALLY_SNAP_SYMBOL or BRTALLY_SNAP_NAME. The offsets in @name are filled in. */
void bt_write_name(struct seq_file *m, u16 type, struct brtally_name name, const char *text,
		   const char *module);

/* @bytes is NULL for code that cannot be read. */
void bt_write_code(struct seq_file *m, u64 start, u32 size, struct brtally_versions versions,
		   const void *bytes);

void bt_write_packets(struct seq_file *m, const u8 *trace, size_t size);

/* Fills in all of @to but the CPU's model. */
void bt_describe_window(struct brtally_window *to, const struct bt_window *window);

#endif
