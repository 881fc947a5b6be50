/* SPDX-License-Identifier: GPL-2.0 */
/* Copies the ring into the capture that is being written; see output.h. */
#ifndef BRTALLY_CAPTURE_DRAIN_H
#define BRTALLY_CAPTURE_DRAIN_H

#include <stdio.h>

#include "lib/ring.h"

struct bt_drain {
	struct bt_ring ring;
	FILE *intervals, *trace;
	u64 room;		/* for more raw trace */
	bool cut;		/* there was more */
};

/* Before tracing starts. @max_trace is in bytes, and 0 for no raw trace. */
void bt_drain_open(struct bt_drain *drain, u64 max_trace);

/* Copies some records, and returns whether there may be more. */
bool bt_drain_step(struct bt_drain *drain);

/* After a pause. Returns the value of "trace" in the capture's info. */
const char *bt_drain_close(struct bt_drain *drain);

#define BT_TRACE_NONE		"none"
#define BT_TRACE_WHOLE		"whole"
#define BT_TRACE_CUT		"cut at --max-trace-mb"
#define BT_TRACE_LOST		"with gaps, as the ring was full; raise --ring-size-kb"

#endif
