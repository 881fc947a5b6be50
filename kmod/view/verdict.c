// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/seq_file.h>

#include "verdict.h"

const struct bt_loss_name bt_loss_names[] = {
	[BT_LOSS_OVERFLOW]	= { "lost_overflow", "overflow" },
	[BT_LOSS_NO_CODE]	= { "lost_unreadable_code", "unreadable code" },
	[BT_LOSS_BAD_TRACE]	= { "lost_undecodable_trace", "undecodable trace" },
	[BT_LOSS_LOOP]		= { "lost_untraceable_loop", "untraceable loop" },
	[BT_LOSS_FULL_BUFFER]	= { "lost_full_buffer", "full buffer" },
	[BT_LOSS_FULL_TABLE]	= { "lost_full_table", "full table" },
	[BT_LOSS_NMI]		= { "lost_untraced_nmi", "untraced NMI" },
	[BT_LOSS_HARDWARE]	= { "lost_hardware_error", "hardware error" },
	[BT_LOSS_TEXT]		= { "lost_unwatched_code", "code may have changed unseen" },
	[BT_LOSS_TRACE_STOP]	= { "lost_trace_stop", "TraceStop" },
	[BT_LOSS_CONTEXT]	= { "lost_unknown_context", "unknown context" },
};

static_assert(ARRAY_SIZE(bt_loss_names) == BT_NR_LOSSES);

bool bt_is_exact(const u64 loss[BT_NR_LOSSES])
{
	unsigned int i;

	for (i = 0; i < BT_NR_LOSSES; i++)
		if (loss[i])
			return false;
	return true;
}

void bt_verdict_show(struct seq_file *m, const u64 loss[BT_NR_LOSSES])
{
	const char *separator = "# exact: no (";
	unsigned int i;

	if (bt_is_exact(loss)) {
		seq_puts(m, "# exact: yes\n");
		return;
	}
	for (i = 0; i < BT_NR_LOSSES; i++) {
		if (!loss[i])
			continue;
		seq_printf(m, "%s%s: %llu", separator, bt_loss_names[i].reason, loss[i]);
		separator = ", ";
	}
	seq_puts(m, ")\n");
}
