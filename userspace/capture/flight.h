/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recordings in a capture. */
#ifndef BRTALLY_CAPTURE_FLIGHT_H
#define BRTALLY_CAPTURE_FLIGHT_H

#include <linux/seq_file.h>

#include "history/window.h"
#include "pieces.h"

/* The most that a kernel can have. */
#define BT_MAX_CPUS	8192

/* One CPU's part of a recording. */
struct bt_track {
	struct brtally_window about;
	u8 *trace;
	size_t size, room;
};

struct bt_recording {
	struct brtally_recording about;
	struct bt_pieces code, names;
	struct bt_track *tracks;	/* by CPU */
	size_t nr_tracks;
};

struct bt_flight {
	struct bt_recording *recordings;	/* the oldest first */
	size_t nr_recordings;
	u64 *irq_entries;
	size_t nr_irq_entries;
};

static inline bool bt_track_is_silent(const struct bt_track *track)
{
	return track->about.flags & BRTALLY_WINDOW_SILENT;
}

/*
 * The window of a track that is not silent, for the readers in kmod/history. Their callback
 * for interrupts has no context, so all windows in use at one time must be of one @flight.
 * That is NULL for bt_window_count(), unless contexts are to be told apart.
 */
void bt_flight_window(const struct bt_flight *flight, const struct bt_recording *recording,
		      const struct bt_track *track, struct bt_window *window);

/* Adds the losses that no trace tells of. */
void bt_recording_add_losses(const struct bt_recording *recording, u64 loss[BT_NR_LOSSES]);

/* Comment lines: which window this is, and the CPUs that it lacks. */
void bt_recording_show(struct seq_file *m, const struct bt_recording *recording);

/* Prints "history", "history_merged" or "history_raw" as debugfs did; false for other names. */
bool bt_flight_show(struct seq_file *m, const struct bt_flight *flight, const char *view);

struct bt_history;

/* Something to print after the present line of a history, before its newline. */
struct bt_remarks {
	void (*show)(void *ctx, struct seq_file *m, struct bt_history *history);
	void *ctx;
};

bool bt_flight_show_remarked(struct seq_file *m, const struct bt_flight *flight, const char *view,
			     struct bt_remarks remarks);

/* Adds a sound record of a snapshot to @flight, which starts zeroed. Returns what is wrong. */
const char *bt_flight_load(struct bt_flight *flight, const struct brtally_record *record);

/* Adds a track without trace, or returns false if @window cannot be that of the next CPU. */
bool bt_recording_add_track(struct bt_recording *recording, const struct brtally_window *window);
void bt_recording_free(struct bt_recording *recording);

/* Call this between adding and reading. */
void bt_flight_seal(struct bt_flight *flight);
void bt_flight_free(struct bt_flight *flight);

#endif
