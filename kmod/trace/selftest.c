// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>
#include <asm/msr.h>

#include "counts.h"
#include "cpu.h"
#include "error_log.h"
#include "flight/flight.h"
#include "flight/recorder.h"
#include "scope/scope.h"
#include "selftest.h"
#include "session.h"
#include "stats.h"
#include "view/verdict.h"

/* Enough to fill several regions of a default buffer. */
#define ROUNDS		420000

static noinline void called_directly(void)
{
	asm volatile("nop");
}

static noinline void called_by_pointer(void)
{
	asm volatile("nop; nop");
}

/* Each branch decides a call, so one wrong bit of trace changes a count or derails it. */
static int known_work(void *unused)
{
	void (*pointer)(void) = called_by_pointer;
	unsigned int i;

	for (i = 0; i < ROUNDS; i++) {
		/* Branches at full speed could overflow the trace unit. */
		rdtsc_ordered();
		if (i % 3 == 0)
			called_directly();
		OPTIMIZER_HIDE_VAR(pointer);
		if (i % 7 == 0)
			pointer();
	}
	return 0;
}

static struct probe {
	const char *what;
	void (*function)(void);
	u64 per_cpu;
	u64 counted;
} probes[] = {
	{ "direct calls", called_directly, ROUNDS / 3 },
	{ "indirect calls", called_by_pointer, ROUNDS / 7 },
};

static void count_probes(const struct bt_record *record)
{
	struct probe *probe;

	if (!bt_is_run(record))
		return;
	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		u64 offset = (unsigned long)probe->function - record->from;

		if (offset < BT_RUN_MAX && (bt_run_starts(record) & BIT_ULL(offset)))
			probe->counted += record->count;
	}
}

/* Leaves what happened meanwhile in @stats, and returns the number of CPUs. */
static unsigned int trace_known_work(struct bt_stats *stats, const struct bt_stats *before)
{
	unsigned int nr, cpus = 0, i;

	cpus_read_lock();
	for_each_cpu_and(nr, bt_session_cpus(), cpu_online_mask)
		cpus += !smp_call_on_cpu(nr, known_work, NULL, false);
	cpus_read_unlock();
	bt_session_collect();

	bt_stats_read(stats);
	for (i = 0; i < BT_NR_STATS; i++)
		stats->of[i] -= before->of[i];
	return cpus;
}

static void report(struct seq_file *m, const struct bt_stats *stats, unsigned int cpus)
{
	/* A region is at most an eighth of a buffer, and a full one raises a PMI. */
	bool pmi_due = stats->of[BT_STAT_TRACE_BYTES] / (cpus ?: 1) > bt_session_buffer_size() / 8;
	bool pass = bt_is_exact(stats->of) && (stats->of[BT_STAT_PMIS] || !pmi_due);
	const struct probe *probe;

	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++)
		pass &= probe->counted == probe->per_cpu * cpus;

	seq_puts(m, pass ? "pass\n" : "fail\n");
	bt_verdict_show(m, stats->of);
	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++)
		seq_printf(m, "# %s: counted %llu of %llu\n", probe->what, probe->counted,
			   probe->per_cpu * cpus);
	seq_printf(m, "# %u CPUs wrote %llu bytes and raised %llu PMIs\n", cpus,
		   stats->of[BT_STAT_TRACE_BYTES], stats->of[BT_STAT_PMIS]);
}

int bt_selftest_run(struct seq_file *m)
{
	bool was_enabled = bt_session_enabled();
	struct bt_stats before, during;
	struct probe *probe;
	unsigned int cpus;
	int err;

	if (bt_flight_mode())
		return bt_error(-EBUSY, "selftest: it checks counts; write count to mode first");
	if (bt_recorder_frozen_by())
		return bt_error(-EBUSY, "selftest: tracing is frozen; write 0 to enable first");
	if (was_enabled && bt_scope_is_narrow())
		return bt_error(-EBUSY,
				"selftest: its loop is out of scope; write 0 to enable first");
	if (!cpumask_intersects(bt_session_cpus(), cpu_online_mask))
		return bt_error(-ENODEV, "selftest: none of the chosen CPUs is online");
	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++)
		probe->counted = 0;
	bt_stats_read(&before);
	bt_counts_divert(count_probes, was_enabled);
	bt_scope_bypass(!was_enabled);
	err = bt_session_enable();
	if (!err) {
		cpus = trace_known_work(&during, &before);
		report(m, &during, cpus);
	}
	if (!was_enabled) {
		bt_session_pause();
		bt_stats_set(&before);
	}
	bt_scope_bypass(false);
	bt_counts_divert(NULL, true);
	return err;
}
