// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/nmi.h>
#include <linux/workqueue.h>
#include <asm/tsc.h>

#include "crash.h"
#include "hw/nmi.h"
#include "kept.h"
#include "spares.h"
#include "stats.h"
#include "trace/cpu.h"

/* Enough for the largest ring to be copied, or for a virtual CPU to get its turn. */
#define MAX_ANSWER_MS	2000

/* Any other state is the number of the window that a spare holds. */
#define FREE		0
#define FILLING		(-1)

static struct spare {
	atomic_t state;
	struct bt_recording *recording;
} spares[BT_NR_SPARES];

/* Makes collectors take turns. */
static DEFINE_MUTEX(spares_mutex);
static atomic_t last_number;

static struct spare *oldest_full(int *number)
{
	struct spare *spare, *oldest = NULL;

	for (spare = spares; spare < spares + BT_NR_SPARES; spare++) {
		int state = atomic_read_acquire(&spare->state);

		if (state > 0 && (!oldest || state < *number)) {
			oldest = spare;
			*number = state;
		}
	}
	return oldest;
}

void bt_spares_collect(void)
{
	struct spare *spare;
	int number;

	mutex_lock(&spares_mutex);
	while ((spare = oldest_full(&number))) {
		struct bt_recording *recording = bt_recording_clone(spare->recording);

		/* A fatal trigger may have taken the spare meanwhile. */
		if (atomic_cmpxchg(&spare->state, number, FREE) != number)
			bt_recording_put(recording);
		else if (recording)
			bt_kept_add(recording);
		else
			bt_stat_add(BT_STAT_LOST_WINDOWS, 1);
	}
	mutex_unlock(&spares_mutex);
}

static void collect(struct work_struct *work)
{
	bt_spares_collect();
}

static DECLARE_WORK(collector, collect);

static void queue_collector(struct irq_work *work)
{
	queue_work(system_unbound_wq, &collector);
}

/* A trigger can come under any lock, and on a CPU that never takes an interrupt again. */
static DEFINE_PER_CPU(struct irq_work, collector_starters);

/* The module loader does not relocate the initial values of per-CPU variables. */
void bt_spares_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		init_irq_work(per_cpu_ptr(&collector_starters, nr), queue_collector);
}

int bt_spares_add_cpu(unsigned int nr, size_t size)
{
	struct spare *spare;

	for (spare = spares; spare < spares + BT_NR_SPARES; spare++) {
		/* A trigger may look at any time, and must see it whole. */
		smp_store_release(&spare->recording, spare->recording ?: bt_recording_alloc());
		if (!spare->recording || bt_recording_add_cpu(spare->recording, nr, size))
			return -ENOMEM;
	}
	return 0;
}

void bt_spares_free(void)
{
	struct spare *spare;
	unsigned int nr;

	for_each_possible_cpu(nr)
		irq_work_sync(per_cpu_ptr(&collector_starters, nr));
	cancel_work_sync(&collector);
	bt_spares_collect();
	for (spare = spares; spare < spares + BT_NR_SPARES; spare++) {
		bt_crash_withdraw(spare->recording);
		bt_recording_put(spare->recording);
		spare->recording = NULL;
	}
}

size_t bt_spares_memory(void)
{
	const struct spare *spare;
	size_t bytes = 0;

	for (spare = spares; spare < spares + BT_NR_SPARES; spare++)
		bytes += spare->recording ? bt_recording_memory(spare->recording) : 0;
	return bytes;
}

void bt_spares_renumber(void)
{
	struct spare *spare;

	for (spare = spares; spare < spares + BT_NR_SPARES; spare++)
		bt_crash_withdraw(spare->recording);
	atomic_set(&last_number, 0);
}

static void answer(struct bt_track *track, bool from_nmi)
{
	enum bt_track_state state;
	struct bt_hold hold;

	if (atomic_read(&track->state) != BT_TRACK_ASKED)
		return;
	bt_ring_hold(&hold);
	if (atomic_cmpxchg(&track->state, BT_TRACK_ASKED, BT_TRACK_COPYING) == BT_TRACK_ASKED) {
		state = bt_track_fill(track, smp_processor_id(), &hold);
		if (from_nmi)
			bt_hold_set_ending(&hold, &track->window, BT_END_AT_INTERRUPT, 0);
		/* This fails if the trigger has given up on us. */
		atomic_cmpxchg(&track->state, BT_TRACK_COPYING, state);
	}
	bt_ring_go_on(&hold);
}

void bt_spares_answer(bool from_nmi)
{
	struct spare *spare;

	for (spare = spares; spare < spares + BT_NR_SPARES; spare++)
		if (atomic_read_acquire(&spare->state) == FILLING)
			answer(&spare->recording->tracks[smp_processor_id()], from_nmi);
}

/* The TSC is the one clock that runs whatever has happened. */
bool bt_spares_wait(u64 since_tsc, unsigned int max_ms)
{
	bt_spares_answer(false);
	touch_nmi_watchdog();
	cpu_relax();
	return rdtsc() - since_tsc < (u64)max_ms * tsc_khz;
}

static bool take(struct spare *spare, bool by_force)
{
	int state = atomic_read(&spare->state);

	while (READ_ONCE(spare->recording) && (state == FREE || (state != FILLING && by_force))) {
		if (atomic_try_cmpxchg(&spare->state, &state, FILLING)) {
			bt_stat_add(BT_STAT_LOST_WINDOWS, state != FREE);
			return true;
		}
	}
	return false;
}

/* The first spare is the one to have the first window. */
static struct spare *take_any(bool by_force)
{
	if (take(&spares[0], false))
		return &spares[0];
	if (take(&spares[1], by_force))
		return &spares[1];
	return by_force && take(&spares[0], true) ? &spares[0] : NULL;
}

static void ask_others(struct bt_recording *recording)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		bool asked = nr != smp_processor_id() && cpu_online(nr) &&
			     READ_ONCE(per_cpu_ptr(&bt_cpus, nr)->active);

		atomic_set(&recording->tracks[nr].state, asked ? BT_TRACK_ASKED : BT_TRACK_NONE);
		if (asked)
			bt_nmi_call(nr);
	}
}

/* These are this CPU, and those that have stopped tracing. */
static void fill_the_rest(struct bt_recording *recording, const struct bt_hold *hold)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		const struct bt_hold *its_hold = nr == smp_processor_id() ? hold : NULL;
		struct bt_track *track = &recording->tracks[nr];

		if (bt_track_is(recording, nr, BT_TRACK_NONE))
			atomic_set(&track->state, bt_track_fill(track, nr, its_hold));
	}
}

static void await_others(struct bt_recording *recording)
{
	u64 since_tsc = rdtsc();
	unsigned int nr;

	for_each_possible_cpu(nr) {
		atomic_t *state = &recording->tracks[nr].state;
		int seen;

		while (seen = atomic_read_acquire(state),
		       seen == BT_TRACK_ASKED || seen == BT_TRACK_COPYING)
			if (!bt_spares_wait(since_tsc, MAX_ANSWER_MS))
				atomic_cmpxchg(state, seen, BT_TRACK_SILENT);
	}
}

const struct bt_recording *bt_spares_fill(struct bt_stamp *stamp, const struct bt_cause *cause,
					  const struct bt_hold *hold)
{
	struct spare *spare = take_any(cause->severity != BT_SURVIVABLE);
	struct bt_recording *recording;

	if (!spare) {
		bt_stat_add(BT_STAT_LOST_WINDOWS, 1);
		return NULL;
	}
	recording = spare->recording;
	/* It stayed published after it was collected, so that a dump never lacks both copies. */
	bt_crash_withdraw(recording);
	ask_others(recording);
	stamp->number = atomic_inc_return(&last_number);
	recording->stamp = *stamp;
	fill_the_rest(recording, hold);
	bt_hold_set_ending(hold, &recording->tracks[stamp->cpu].window, cause->ending,
			   cause->end_ip);
	await_others(recording);

	bt_crash_publish(recording);
	atomic_set_release(&spare->state, stamp->number);
	/* A dying CPU would never run it. The next reader or trigger collects the window. */
	if (cpu_online(smp_processor_id()))
		irq_work_queue(this_cpu_ptr(&collector_starters));
	return recording;
}
