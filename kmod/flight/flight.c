// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/ftrace.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <asm/special_insns.h>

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

#define AT		" at "
#define NOT_TRACED	" (not traced)"

static bool flight_mode, armed, is_set_up;

/* When all the triggers so far will have had their interval. */
static atomic64_t busy_until_ns;

/* Written by the trigger that sets bt_cpus_frozen. */
static char frozen_by[BT_CAUSE_SIZE];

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
static void copy_cause(char *to, const struct bt_cause *cause, const char *suffix)
{
	size_t size = BT_CAUSE_SIZE - strlen(suffix);
	size_t length = scnprintf(to, size, "%s", cause->text);

	if (cause->place && length + sizeof(AT) < size) {
		snprintf(to + length, size - length, cause->place_is_return ? AT "%pB" : AT "%pS",
			 (void *)cause->place);
		/* A place without a name has printed as its address. */
		if (isdigit(to[length + strlen(AT)]))
			to[length] = '\0';
	}
	for (strlcat(to, suffix, BT_CAUSE_SIZE); *to; to++)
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
	copy_cause(frozen_by, cause, "");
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

static bool is_wanted(const struct bt_cause *cause)
{
	if (cause->severity == BT_PANIC)
		return true;
	return !READ_ONCE(bt_cpus_frozen) && (cause->severity == BT_OOPS || is_within_rate());
}

/*
 * The other CPUs go on as soon as they have copied their rings, so that a report that
 * takes long hides nothing of them. This one is held, to keep its printing out of its ring.
 * Returns whether the log has the history.
 */
static bool record(const struct bt_cause *cause)
{
	bool is_traced = this_cpu_read(bt_cpus.active) && bt_unit_traces_here(), logged;
	/* Reading code that is gone faults, and an oops has yet to print this. */
	unsigned long cr2 = native_read_cr2();
	struct bt_stamp stamp;
	struct bt_hold hold;

	bt_ring_hold(&hold);
	pause_graph_tracing();
	stamp = (struct bt_stamp){
		.cpu = smp_processor_id(),
		.severity = cause->severity,
		.report_code = cause->report_code,
	};
	bt_stamp_now(&stamp);
	copy_cause(stamp.cause, cause, is_traced ? "" : NOT_TRACED);
	logged = bt_log_history(&stamp, cause, &hold, bt_spares_fill(&stamp, cause, &hold));
	unpause_graph_tracing();
	native_write_cr2(cr2);
	bt_ring_go_on(&hold);
	return logged;
}

static bool count(bool taken)
{
	bt_stat_add(taken ? BT_STAT_TRIGGERS : BT_STAT_SKIPPED_TRIGGERS, 1);
	return taken;
}

static bool trigger(const struct bt_cause *cause)
{
	bool logged;

	if (!flight_mode)
		return count(freeze(cause));
	logged = count(is_wanted(cause)) && record(cause);
	if (cause->severity == BT_PANIC)
		freeze(cause);
	return logged;
}

bool bt_flight_trigger(const struct bt_cause *cause)
{
	/* Pairs with bt_recorder_arm(). */
	return smp_load_acquire(&armed) && trigger(cause);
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
	int err = is_set_up ? 0 : bt_nmi_init(on_nmi);

	if (err)
		return bt_error(err, "cannot register an NMI handler: %pe", ERR_PTR(err));
	if (!is_set_up)
		bt_spares_init();
	is_set_up = true;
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
	if (is_set_up)
		bt_nmi_exit();
	bt_log_exit();
	bt_journal_exit();
}
