/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording: the windows of all CPUs at one moment, and why it was taken. Users
 * call the whole of it a window.
 */
#ifndef BRTALLY_FLIGHT_RECORDING_H
#define BRTALLY_FLIGHT_RECORDING_H

#include <linux/kref.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/seq_file.h>

#include "../../uapi/brtally_crash.h"
#include "flight.h"
#include "image.h"
#include "ring.h"

enum bt_track_state {
	BT_TRACK_NONE,		/* the CPU has not traced */
	BT_TRACK_ASKED,		/* it is to copy its ring */
	BT_TRACK_COPYING,
	BT_TRACK_DONE,
	BT_TRACK_SILENT,	/* it did not answer in time */
};

/* One CPU's part. */
struct bt_track {
	atomic_t state;
	u8 contexts;			/* that were to be counted */
	u8 *buffer;
	size_t capacity;
	struct bt_window window;	/* once it is done; as bt_ring_copy() leaves it */
	struct brtally_crash_track crash;
};

struct bt_stamp {
	u32 number;			/* from 1 at each clear; 0 for the present */
	u32 cpu;			/* that triggered */
	u64 time_ns, tsc;		/* by the kernel log's clock, and the same moment */
	bool unwatched;			/* kernel text may have changed unseen by then */
	enum bt_severity severity;
	const char *report_code;
	char cause[BT_CAUSE_SIZE];
};

struct bt_recording {
	struct kref refs;
	struct list_head node;		/* among those that are kept */
	struct bt_stamp stamp;
	bool dropped;			/* it is kept no longer */

	struct mutex seal_mutex;	/* guards these two */
	bool sealed;
	u64 oldest_version;

	struct bt_image image;
	struct brtally_crash_recording crash;
	struct bt_track tracks[];	/* nr_cpu_ids of them */
};

static inline bool bt_track_is(const struct bt_recording *recording, unsigned int nr,
			       enum bt_track_state state)
{
	return atomic_read(&recording->tracks[nr].state) == state;
}

/* Fills @track from the ring of @nr, as bt_ring_copy() does. Returns its new state. */
enum bt_track_state bt_track_fill(struct bt_track *track, unsigned int nr,
				  const struct bt_hold *hold);

/* Sets the time and @unwatched. Needs interrupts off. */
void bt_stamp_now(struct bt_stamp *stamp);

/* Gives @window what all windows of one moment share. */
void bt_stamp_window(const struct bt_stamp *stamp, struct bt_window *window);

/* Fills in @name for a window's callback. */
void bt_stamp_name(const struct bt_stamp *stamp, const struct bt_ksym *symbol,
		   struct bt_name *name);

/* The rest sleep. */

/* These return NULL without memory. */
struct bt_recording *bt_recording_alloc(void);
struct bt_recording *bt_recording_clone(const struct bt_recording *from);

/* What the rings hold now. Needs bt_session_mutex. */
struct bt_recording *bt_recording_of_present(void);

/* Gives the track of @nr room for a ring of @size bytes. Returns 0 or -ENOMEM. */
int bt_recording_add_cpu(struct bt_recording *recording, unsigned int nr, size_t size);

/* Does nothing to NULL. */
void bt_recording_put(struct bt_recording *recording);
void bt_recordings_put(struct bt_recording **recordings, unsigned int nr);

size_t bt_recording_memory(const struct bt_recording *recording);

/*
 * Copies into its image all the code and names that a recording needs, unless that is
 * done. Returns 0, -ENOMEM, or -EINTR if the task is killed or a worker's is dropped.
 */
int bt_recording_seal(struct bt_recording *recording);

/* The context of a window's callbacks. It may be part of something larger. */
struct bt_reading {
	struct bt_recording *recording;
	u8 contexts;	/* to be counted in the track that bt_reading_count() is at */
};

/* The window of a track that is done. Its callbacks sleep, and end it if the task is killed. */
void bt_reading_window(struct bt_reading *reading, unsigned int nr, struct bt_window *window);

/*
 * Decodes every track with bt_window_count(), and tells contexts apart where one was
 * chosen, unless @all. Returns as bt_recording_seal() does.
 */
int bt_reading_count(struct bt_reading *reading, bool all,
		     void (*count)(void *ctx, u64 version, const struct bt_record *record),
		     u64 loss[BT_NR_LOSSES]);

/* Adds the losses that no trace tells of. */
void bt_recording_add_losses(const struct bt_recording *recording, u64 loss[BT_NR_LOSSES]);

/* Comment lines: which window this is, and the CPUs that it lacks. */
void bt_recording_show(struct seq_file *m, const struct bt_recording *recording);

#endif
