// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <asm/msr.h>

#include "history/heading.h"
#include "history/patterns.h"
#include "recording.h"
#include "scope/context.h"
#include "scope/scope.h"
#include "stats.h"
#include "text/hooks.h"
#include "text/journal.h"
#include "trace/cpu.h"

/* A copy of a trace is not worth waking the OOM killer for. */
#define GFP_COPY	(GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

#define DECODER_MEMORY	SZ_4M

enum bt_track_state bt_track_fill(struct bt_track *track, unsigned int nr,
				  const struct bt_hold *hold)
{
	/* Pairs with bt_recording_add_cpu(). */
	size_t capacity = smp_load_acquire(&track->capacity);

	if (READ_ONCE(per_cpu_ptr(&bt_cpus, nr)->failed))
		return BT_TRACK_SILENT;
	if (!capacity || !bt_ring_copy(nr, hold, track->buffer, capacity, &track->window))
		return BT_TRACK_NONE;
	track->contexts = per_cpu_ptr(&bt_cpus, nr)->ring.contexts;
	return BT_TRACK_DONE;
}

void bt_stamp_now(struct bt_stamp *stamp)
{
	stamp->time_ns = local_clock();
	stamp->tsc = rdtsc();
	stamp->unwatched = bt_stat_read(BT_LOSS_TEXT) ||
			   (bt_journal_oldest() != U64_MAX && bt_hooks_missing());
}

void bt_stamp_window(const struct bt_stamp *stamp, struct bt_window *window)
{
	window->anchor_ns = stamp->time_ns;
	window->anchor_tsc = stamp->tsc;
	window->config.role = bt_context_role;
}

void bt_stamp_name(const struct bt_stamp *stamp, const struct bt_ksym *symbol, struct bt_name *name)
{
	*name = (struct bt_name){
		symbol->start, symbol->size, symbol->name, symbol->module,
		bt_patterns_match(stamp->report_code, symbol->name)
	};
}

struct bt_recording *bt_recording_alloc(void)
{
	struct bt_recording *recording;

	recording = kvzalloc(struct_size(recording, tracks, nr_cpu_ids), GFP_KERNEL);
	if (!recording)
		return NULL;
	kref_init(&recording->refs);
	mutex_init(&recording->seal_mutex);
	bt_image_init(&recording->image);
	return recording;
}

int bt_recording_add_cpu(struct bt_recording *recording, unsigned int nr, size_t size)
{
	struct bt_track *track = &recording->tracks[nr];

	if (track->buffer)
		return 0;
	track->buffer = kvmalloc_node(size + BT_RING_TRAILER, GFP_COPY, cpu_to_node(nr));
	if (!track->buffer)
		return -ENOMEM;
	/* Pairs with bt_track_fill(): a trigger may come while a CPU goes online. */
	smp_store_release(&track->capacity, size + BT_RING_TRAILER);
	return 0;
}

static void free_recording(struct kref *refs)
{
	struct bt_recording *recording = container_of(refs, struct bt_recording, refs);
	unsigned int nr;

	for_each_possible_cpu(nr)
		kvfree(recording->tracks[nr].buffer);
	bt_image_free(&recording->image);
	kvfree(recording);
}

void bt_recording_put(struct bt_recording *recording)
{
	if (recording)
		kref_put(&recording->refs, free_recording);
}

void bt_recordings_put(struct bt_recording **recordings, unsigned int nr)
{
	while (nr--)
		bt_recording_put(recordings[nr]);
}

size_t bt_recording_memory(const struct bt_recording *recording)
{
	size_t bytes = READ_ONCE(recording->image.memory);
	unsigned int nr;

	for_each_possible_cpu(nr)
		bytes += recording->tracks[nr].capacity;
	return bytes;
}

/* A ring that has not wrapped starts with zeroes. */
static void skip_padding(struct bt_window *window)
{
	const u8 *start = memchr_inv(window->trace, 0, window->size) ?: window->trace;

	window->size -= start - window->trace;
	window->trace = start;
}

/* A trigger may be writing @from. The caller finds that out, and until then it must do no harm. */
static int clone_track(struct bt_recording *recording, unsigned int nr, const struct bt_track *from)
{
	struct bt_track *track = &recording->tracks[nr];
	struct bt_window *window = &track->window;

	track->contexts = from->contexts;
	*window = from->window;
	window->trace = from->buffer;
	window->size = min(window->size, from->capacity);
	skip_padding(window);
	if (bt_recording_add_cpu(recording, nr, window->size))
		return -ENOMEM;
	window->trace = memcpy(track->buffer, window->trace, window->size);
	return 0;
}

struct bt_recording *bt_recording_clone(const struct bt_recording *from)
{
	struct bt_recording *recording;
	unsigned int nr;

	/* Nobody may be there to see that a copy which just fits starves other tasks. */
	if (bt_recording_memory(from) / PAGE_SIZE > si_mem_available() / 2)
		return NULL;
	recording = bt_recording_alloc();
	if (!recording)
		return NULL;
	recording->stamp = from->stamp;
	for_each_possible_cpu(nr) {
		enum bt_track_state state = atomic_read_acquire(&from->tracks[nr].state);

		atomic_set(&recording->tracks[nr].state, state);
		if (state == BT_TRACK_DONE && clone_track(recording, nr, &from->tracks[nr])) {
			bt_recording_put(recording);
			return NULL;
		}
		cond_resched();
	}
	return recording;
}

static void fill_here(void *info)
{
	struct bt_recording *recording = info;
	unsigned int nr = smp_processor_id();
	struct bt_track *track = &recording->tracks[nr];
	struct bt_hold hold;

	bt_ring_hold(&hold);
	atomic_set(&track->state, bt_track_fill(track, nr, &hold));
	if (in_hardirq())
		bt_hold_set_ending(&hold, &track->window, BT_END_AT_INTERRUPT, 0);
	bt_ring_go_on(&hold);
}

static int fill_all(struct bt_recording *recording)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);
		struct bt_track *track = &recording->tracks[nr];

		if (!cpu->ring.has_trace)
			continue;
		if (bt_recording_add_cpu(recording, nr, bt_topa_size(&cpu->topa)))
			return -ENOMEM;
		if (!cpu_online(nr))
			atomic_set(&track->state, bt_track_fill(track, nr, NULL));
	}
	local_irq_disable();
	bt_stamp_now(&recording->stamp);
	local_irq_enable();
	if (bt_flight_mode())
		on_each_cpu(fill_here, recording, true);
	for_each_possible_cpu(nr)
		if (bt_track_is(recording, nr, BT_TRACK_DONE))
			skip_padding(&recording->tracks[nr].window);
	return 0;
}

struct bt_recording *bt_recording_of_present(void)
{
	struct bt_recording *recording = bt_recording_alloc();
	int err;

	if (!recording)
		return NULL;
	cpus_read_lock();
	err = fill_all(recording);
	cpus_read_unlock();
	if (err) {
		bt_recording_put(recording);
		return NULL;
	}
	/* It lasts for one read, which fills the image as it goes. */
	recording->sealed = true;
	recording->oldest_version = bt_journal_oldest();
	return recording;
}

static size_t read_code(void *ctx, u64 version, u64 ip, u8 *buf, size_t size)
{
	const struct bt_reading *reading = ctx;

	return bt_image_read(&reading->recording->image, version, ip, buf, size);
}

static bool find_name(void *ctx, u64 version, u64 ip, struct bt_name *name)
{
	struct bt_recording *recording = ((const struct bt_reading *)ctx)->recording;
	const struct bt_piece *piece = bt_image_name(&recording->image, version, ip);

	if (piece)
		bt_stamp_name(&recording->stamp, &piece->symbol, name);
	return piece;
}

static bool go_on(void *ctx)
{
	const struct bt_reading *reading = ctx;

	cond_resched();
	if (current_work())
		return !READ_ONCE(reading->recording->dropped);
	return !fatal_signal_pending(current);
}

void bt_reading_window(struct bt_reading *reading, unsigned int nr, struct bt_window *window)
{
	*window = reading->recording->tracks[nr].window;
	bt_stamp_window(&reading->recording->stamp, window);
	window->config.ctx = reading;
	window->oldest_version = reading->recording->oldest_version;
	window->read_code = read_code;
	window->name = find_name;
	window->go_on = go_on;
	bt_stat_add(BT_STAT_DECODED_BYTES, window->size);
}

int bt_reading_count(struct bt_reading *reading, bool all,
		     void (*count)(void *ctx, u64 version, const struct bt_record *record),
		     u64 loss[BT_NR_LOSSES])
{
	void *memory = kvmalloc(DECODER_MEMORY, GFP_KERNEL);
	struct bt_window window;
	unsigned int nr;

	if (!memory)
		return -ENOMEM;
	for_each_possible_cpu(nr) {
		const struct bt_track *track = &reading->recording->tracks[nr];

		if (!bt_track_is(reading->recording, nr, BT_TRACK_DONE))
			continue;
		bt_reading_window(reading, nr, &window);
		reading->contexts = all ? BT_BOTH : track->contexts;
		if (reading->contexts == BT_BOTH || !track->window.config.role)
			window.config.role = NULL;
		bt_window_count(&window, memory, DECODER_MEMORY, count, loss);
	}
	kvfree(memory);
	return go_on(reading) ? 0 : -EINTR;
}

static void copy_names(void *ctx, u64 version, const struct bt_record *record)
{
	const struct bt_reading *reading = ctx;

	bt_image_ends(&reading->recording->image, version, record);
}

int bt_recording_seal(struct bt_recording *recording)
{
	struct bt_reading reading = { recording };
	u64 loss[BT_NR_LOSSES] = {};
	int err = 0;

	if (mutex_lock_killable(&recording->seal_mutex))
		return -EINTR;
	if (!recording->sealed) {
		recording->oldest_version = bt_journal_oldest();
		err = bt_reading_count(&reading, true, copy_names, loss);
		/* What the journal lost meanwhile may be missing from the image. */
		recording->oldest_version = bt_journal_oldest();
		recording->sealed = !err;
	}
	mutex_unlock(&recording->seal_mutex);
	return err;
}

void bt_recording_add_losses(const struct bt_recording *recording, u64 loss[BT_NR_LOSSES])
{
	unsigned int nr;

	loss[BT_LOSS_TEXT] += recording->stamp.unwatched;
	for_each_possible_cpu(nr)
		loss[BT_LOSS_HARDWARE] += bt_track_is(recording, nr, BT_TRACK_SILENT);
}

void bt_recording_show(struct seq_file *m, const struct bt_recording *recording)
{
	const struct bt_stamp *stamp = &recording->stamp;
	unsigned int nr;

	bt_heading_show_moment(m, stamp->number, stamp->time_ns, stamp->cpu, stamp->cause);
	for_each_possible_cpu(nr)
		if (bt_track_is(recording, nr, BT_TRACK_SILENT))
			bt_heading_show_silent(m, nr);
}
