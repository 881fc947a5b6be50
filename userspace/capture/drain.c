// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "drain.h"
#include "output.h"
#include "snapshot/write.h"

#define RECORDS_PER_STEP	1024

void bt_drain_open(struct bt_drain *drain, u64 max_trace)
{
	*drain = (struct bt_drain){ .room = max_trace };
	bt_ring_open(&drain->ring, max_trace ? BRTALLY_WANT_TRACE : 0);
	drain->intervals = bt_output_open(BT_PART_INTERVALS);
	drain->trace = max_trace ? bt_output_open(BT_PART_TRACE) : NULL;
}

static void keep_trace(struct bt_drain *drain, const struct brtally_record *record)
{
	if (!drain->trace || drain->cut)
		return;
	drain->cut = record->size > drain->room;
	if (drain->cut)
		return;
	drain->room -= record->size;
	fwrite(record, record->size, 1, drain->trace);
}

static void keep(struct bt_drain *drain, const struct brtally_record *record)
{
	switch (record->type) {
	case BRTALLY_EDGES:
		/* The snapshot has their sums. */
		break;
	case BRTALLY_SETUP ... BRTALLY_TRACE_END:
		keep_trace(drain, record);
		break;
	case BRTALLY_CLEAR:
	case BRTALLY_LOST:
		keep_trace(drain, record);
		fallthrough;
	default:
		fwrite(record, record->size, 1, drain->intervals);
	}
}

bool bt_drain_step(struct bt_drain *drain)
{
	for (int i = 0; i < RECORDS_PER_STEP; i++) {
		const struct brtally_record *record = bt_ring_next(&drain->ring);

		if (!record)
			return false;
		keep(drain, record);
	}
	return true;
}

const char *bt_drain_close(struct bt_drain *drain)
{
	struct brtally_lost lost;

	while (bt_drain_step(drain))
		;
	lost.intervals = drain->ring.header->lost_intervals;
	lost.records = drain->ring.header->lost_records + drain->cut;
	bt_ring_close(&drain->ring);
	bt_output_close(drain->intervals);
	if (!drain->trace)
		return BT_TRACE_NONE;

	/* A trace that lacks its end must say so itself. */
	if (lost.records)
		bt_write_record(&(struct seq_file){ drain->trace }, BRTALLY_LOST, &lost,
				sizeof(lost), NULL, 0);
	bt_output_close(drain->trace);
	return drain->cut ? BT_TRACE_CUT : lost.records ? BT_TRACE_LOST : BT_TRACE_WHOLE;
}
