// SPDX-License-Identifier: GPL-2.0
/* From the module's descriptor to the trace of each CPU. */
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/program.h"
#include "recording.h"
#include "view/function.h"

/* Twice the largest buffer. */
#define MAX_TRACE	(2048ULL * SZ_1M)
#define MAX_PATTERNS	4096

static const char what[] = "a flight recording";

/* A filter can leave out the zeroed pages of a ring that has not wrapped, which come first. */
static void read_trace(struct bt_dump *dump, struct bt_track *track, u64 address, u64 size)
{
	track->trace = bt_need(malloc(size + 1));
	for (u64 end = address + size; address != end;) {
		size_t got = bt_dump_try_read(dump, address, track->trace, end - address);

		track->size = got;
		address += got;
		if (address != end && end - address <= BT_PAGE_SIZE - address % BT_PAGE_SIZE)
			bt_dump_number(dump, address, 1, "the end of a CPU's trace");
		if (address != end)
			address += BT_PAGE_SIZE - address % BT_PAGE_SIZE;
	}
}

static void read_tracks(struct bt_dumped_recording *dumped,
			const struct brtally_crash_recording *from)
{
	struct bt_recording *recording = &dumped->recording;
	struct bt_dump *dump = dumped->dump;
	struct brtally_crash_track track;

	if (from->nr_tracks > BT_MAX_CPUS || from->track_stride < sizeof(track))
		bt_dump_corrupted(dump, what);
	for (u64 i = 0; i < from->nr_tracks; i++) {
		bt_dump_read(dump, from->tracks + i * from->track_stride, &track, sizeof(track),
			     what);
		if (!track.trace && !(track.about.flags & BRTALLY_WINDOW_SILENT))
			continue;
		if (track.size > MAX_TRACE || !bt_recording_add_track(recording, &track.about))
			bt_dump_corrupted(dump, what);
		read_trace(dump, &recording->tracks[recording->nr_tracks - 1], track.trace,
			   track.size);
	}
}

static int by_number(const void *left, const void *right)
{
	const struct brtally_crash_recording *a = left, *b = right;

	return bt_compare(a->about.number, b->about.number);
}

size_t bt_dumped_read_all(struct bt_dump *dump, struct bt_dumped_recording **recordings)
{
	struct brtally_crash_recording found[ARRAY_SIZE(dump->module.recordings)];
	size_t nr_found = 0, nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		if (dump->module.recordings[i])
			bt_dump_read(dump, dump->module.recordings[i], &found[nr_found++],
				     sizeof(*found), what);
	qsort(found, nr_found, sizeof(*found), by_number);

	*recordings = NULL;
	for (struct brtally_crash_recording *from = found; from < found + nr_found; from++) {
		struct bt_dumped_recording *dumped;

		if (from > found && !by_number(from, from - 1))
			continue;
		from->about.cause[sizeof(from->about.cause) - 1] = '\0';
		bt_tame(from->about.cause, "");
		dumped = bt_append(recordings, &nr);
		dumped->dump = dump;
		dumped->recording.about = from->about;
		if (from->report_code)
			dumped->report_code = bt_dump_string(dump, from->report_code, MAX_PATTERNS);
		read_tracks(dumped, from);
	}
	return nr;
}
