/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's raw trace from a capture, with the code as it changed, through libipt. */
#ifndef BRTALLY_IPT_REPLAY_H
#define BRTALLY_IPT_REPLAY_H

#include "ipt.h"
#include "lib/ring.h"

struct bt_bytes {
	u8 *of;
	size_t size, room;
};

/* A zeroed one has seen nothing. */
struct bt_replay {
	struct bt_bytes trace;		/* not yet decoded */
	struct bt_reading *readings;	/* of code, by the kernel while it decoded that */
	size_t nr_readings, nr_applied;
	struct bt_bytes code;		/* their bytes */

	void *pages;			/* a tree of the code as the decoded trace left it */
	const void *latest;		/* the page that was read last */
	u32 space;
};

/* Takes a BRTALLY_TRACE, BRTALLY_CODE or BRTALLY_NOTE. */
void bt_replay_add(struct bt_replay *replay, const struct brtally_record *record);

/* Decodes what was added. @setup has the CPU's model and its filter. */
void bt_replay_run(struct bt_replay *replay, const struct bt_trace *setup, struct bt_tally *counts,
		   struct bt_outcome *outcome);

void bt_replay_free(struct bt_replay *replay);

#endif
