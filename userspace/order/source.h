/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the usage of the code that is to be ordered out of captures. */
#ifndef BRTALLY_ORDER_SOURCE_H
#define BRTALLY_ORDER_SOURCE_H

#include "capture/capture.h"
#include "plan.h"

struct bt_source {
	enum {
		BT_SOURCE_ANY,		/* the first capture decides between the next two */
		BT_SOURCE_PROGRAM,	/* the one that `record` ran */
		BT_SOURCE_KERNEL,
		BT_SOURCE_MODULE,
		BT_SOURCE_FILE,
	} kind;
	const char *name;		/* of a module or file, as the user gave it */
	const char *symbols;		/* an ELF file to read in place of the one that ran */
};

/* Adds a run to @plan and describes it to @comments, or dies and names the cause. */
void bt_source_add(struct bt_source *source, struct bt_plan *plan, const struct bt_capture *capture,
		   struct seq_file *comments);

/* The path of the file that @source means, or NULL for kernel code. Dies if none such ran. */
const char *bt_source_path(struct bt_source *source, const struct bt_capture *capture);

#endif
