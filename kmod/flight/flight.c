// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/ftrace.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "error_log.h"
#include "flight.h"
#include "hw/nmi.h"
#include "kept.h"
#include "log.h"
#include "recorder.h"
#include "scope/context.h"
#include "scope/tasks.h"
#include "spares.h"
#include "stats.h"
#include "text/journal.h"
#include "trace/cpu.h"

/* Triggers that the machine survives: so many at once, and then one for each interval. */
#define BURST		5
#define INTERVAL_NS	(30 * NSEC_PER_SEC)

static bool flight_mode, armed, has_nmi;

/* When all the triggers so far will have had their interval. */
static atomic64_t busy_until_ns;

/* Written by the trigger that sets bt_cpus_frozen. */
static char frozen_by[BT_CAUSE_SIZE];

/* The latest task whose oops this CPU printed the history of. */
static DEFINE_PER_CPU(struct oops {
	const struct task_struct *task;
	pid_t pid;		/* tells it from a later task at that address */
}, oopses);

bool bt_flight_mode(void)
{
	return READ_ONCE(flight_mode);
}

static void on_nmi(void)
{
	bt_spares_answer(true);
	bt_cpu_freeze();
}

/* The text goes into lines of files and of the log. */
static void copy_cause(char *to, const struct bt_cause *cause)
{
	for (strscpy(to, cause->text, BT_CAUSE_SIZE); *to; to++)
		if (!isascii(*to) || !isprint(*to))
			*to = '?';
}

static bool freeze(const struct bt_cause *cause)
{
	bool is_first = !xchg(&bt_cpus_frozen, true);
	unsigned int nr;

	bt_cpu_freeze();
	if (!is_first)
		return false;
	for_each_online_cpu(nr)
		if (nr != smp_processor_id() && READ_ONCE(per_cpu_ptr(&bt_cpus, nr)->active))
			bt_nmi_call(nr);
	copy_cause(frozen_by, cause);
	return true;
}

/* The kernel's own rate limits take a lock, and drop what meets it. */
static bool is_within_rate(void)
{
	s64 now = ktime_get_mono_fast_ns(), until = atomic64_read(&busy_until_ns);

	do {
		if (until - now > (BURST - 1) * INTERVAL_NS)
			return false;
	} while (!atomic64_try_cmpxchg(&busy_until_ns, &until, max(until, now) + INTERVAL_NS));
	return true;
}

static bool current_has_oopsed(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		if (per_cpu(oopses, nr).task == current && per_cpu(oopses, nr).pid == current->pid)
			return true;
	return false;
}

static bool is_wanted(const struct bt_cause *cause)
{
	if (cause->severity == BT_PANIC)
		return !current_has_oopsed();
	return !READ_ONCE(bt_cpus_frozen) && (cause->severity == BT_OOPS || is_within_rate());
}

/*
 * The other CPUs go on as soon as they have copied their rings, so that a report that
 * takes long hides nothing of them. This one is held, to keep its printing out of its ring.
 */
static void record(const struct bt_cause *cause)
{
	struct bt_stamp stamp;
	struct bt_hold hold;

	bt_ring_hold(&hold);
	pause_graph_tracing();
	stamp = (struct bt_stamp){
		.cpu = smp_processor_id(),
		.severity = cause->severity,
		.is_report = cause->is_report,
	};
	bt_stamp_time(&stamp);
	copy_cause(stamp.cause, cause);
	if (bt_log_history(&stamp, cause, &hold, bt_spares_fill(&stamp, cause, &hold)) &&
	    cause->severity == BT_OOPS)
		*this_cpu_ptr(&oopses) = (struct oops){ current, current->pid };
	unpause_graph_tracing();
	bt_ring_go_on(&hold);
}

static bool trigger(const struct bt_cause *cause)
{
	bool wanted;

	if (!flight_mode)
		return freeze(cause);
	wanted = is_wanted(cause);
	if (wanted)
		record(cause);
	if (cause->severity == BT_PANIC)
		freeze(cause);
	return wanted;
}

bool bt_flight_trigger(const struct bt_cause *cause)
{
	unsigned long flags;
	bool taken = false;

	local_irq_save(flags);
	/* Pairs with bt_recorder_arm(). */
	if (smp_load_acquire(&armed)) {
		taken = trigger(cause);
		bt_stat_add(taken ? BT_STAT_TRIGGERS : BT_STAT_SKIPPED_TRIGGERS, 1);
	}
	local_irq_restore(flags);
	return taken;
}

void bt_recorder_arm(bool arm)
{
	/* A trigger that sees this sees all that was prepared for it. */
	smp_store_release(&armed, arm);
	if (arm)
		return;
	/* Each CPU takes an IPI after the trigger that it was in, and after the NMIs of that. */
	kick_all_cpus_sync();
	kick_all_cpus_sync();
}

int bt_recorder_prepare(void)
{
	int err = has_nmi ? 0 : bt_nmi_init(on_nmi);

	if (err)
		return bt_error(err, "cannot register an NMI handler: %pe", ERR_PTR(err));
	has_nmi = true;
	if (!flight_mode)
		return 0;
	if (bt_log_init() || bt_journal_start())
		return bt_error(-ENOMEM, "no memory for the flight recorder");
	bt_context_find_interrupts();
	return bt_tasks_watch("mode");
}

void bt_recorder_set_mode(bool flight)
{
	/* The windows that are kept need the journal until then. */
	bt_kept_flush();
	bt_journal_stop();
	WRITE_ONCE(flight_mode, flight);
}

const char *bt_recorder_frozen_by(void)
{
	return READ_ONCE(bt_cpus_frozen) ? frozen_by : NULL;
}

void bt_recorder_thaw(void)
{
	memset(frozen_by, 0, sizeof(frozen_by));
	WRITE_ONCE(bt_cpus_frozen, false);
}

void bt_recorder_clear(void)
{
	unsigned int nr;

	bt_spares_collect();
	bt_spares_renumber();
	bt_kept_clear();
	/* A worker must not add to the statistics after they are cleared. */
	bt_kept_flush();
	atomic64_set(&busy_until_ns, 0);
	for_each_possible_cpu(nr)
		bt_ring_wipe(nr);
}

size_t bt_recorder_memory(void)
{
	return bt_spares_memory() + bt_kept_memory() + bt_journal_memory() + bt_log_memory();
}

void bt_recorder_exit(void)
{
	bt_kept_clear();
	bt_kept_flush();
	if (has_nmi)
		bt_nmi_exit();
	bt_log_exit();
	bt_journal_exit();
}
