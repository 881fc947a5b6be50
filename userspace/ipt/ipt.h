/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Traces through libipt, Intel's decoder. To be a check on ours, nothing here
 * may use our packet, flow or instruction decoder.
 */
#ifndef BRTALLY_IPT_IPT_H
#define BRTALLY_IPT_IPT_H

#include <intel-pt.h>

#include "decode/tally.h"
#include "lib/trace.h"

void bt_ipt_configure(struct pt_config *config, const struct bt_trace *trace);
/* The same for other @bytes, with the CPU and the filter of @trace. */
void bt_ipt_configure_bytes(struct pt_config *config, const struct bt_trace *trace,
			    const u8 *bytes, size_t size);

struct bt_ipt_code {
	/* Copies up to @size bytes, and returns how many. */
	size_t (*read)(void *ctx, u64 ip, u8 *buf, size_t size);
	/* Optional: the flow has reached an MNT packet. */
	void (*take_mnt)(void *ctx, u64 payload);
	void *ctx;
};

/* These add every edge to @counts. They are all of one kind. */
void bt_ipt_count_edges(const struct bt_trace *trace, struct bt_tally *counts,
			struct bt_outcome *outcome);
void bt_ipt_walk(const struct pt_config *config, const struct bt_ipt_code *code,
		 struct bt_tally *counts, struct bt_outcome *outcome);

void bt_ipt_list_packets(const struct bt_trace *trace, struct bt_outcome *outcome);

/* `brtally verify`. Returns its exit status. */
int bt_ipt_verify(const char *path);

#endif
