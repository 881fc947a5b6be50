// SPDX-License-Identifier: GPL-2.0
#include "counts.h"
#include "etm_pass.h"
#include "pass.h"
#include "progress.h"
#include "pt_count.h"
#include "pt_pass.h"

size_t bt_pass_read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	const struct bt_pass *pass = ctx;

	return bt_image_read(&pass->trace->image, ip, buf, size);
}

void bt_pass_add(void *ctx, const struct bt_record *record)
{
	const struct bt_pass *pass = ctx;

	bt_counts_add(pass->counts, record);
}

static void run(struct bt_pass pass, void (*pt)(struct bt_pass *pass),
		void (*etm)(struct bt_pass *pass))
{
	for (size_t i = 0; i < pass.trace->nr_buffers; i++) {
		pass.buffer = &pass.trace->buffers[i];
		pass.outcome->buffer = pass.buffer;
		pass.outcome->source = NULL;
		if (pass.buffer->format == BT_FORMAT_PT) {
			bt_pt_check_start(pass.buffer, pass.outcome);
			pt(&pass);
		} else {
			etm(&pass);
		}
	}
}

void bt_pass_count(const struct bt_trace *trace, struct bt_tally *counts,
		   struct bt_outcome *outcome)
{
	u64 size = 0;

	for (size_t i = 0; i < trace->nr_buffers; i++)
		size += bt_buffer_size(&trace->buffers[i]);
	bt_progress_begin("decoding", size);
	run((struct bt_pass){ .trace = trace, .counts = counts, .outcome = outcome }, bt_pt_count,
	    bt_etm_count);
	bt_progress_end();
}

void bt_pass_list(const struct bt_trace *trace, struct bt_outcome *outcome)
{
	run((struct bt_pass){ .trace = trace, .outcome = outcome }, bt_pt_list, bt_etm_list);
}
