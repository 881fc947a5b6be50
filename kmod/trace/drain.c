// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/spinlock.h>

#include "drain.h"
#include "ring/raw.h"
#include "stats.h"
#include "view/verdict.h"

/* Some 30 us of decoding. */
#define SLICE_BUDGET	3000
#define MAX_BOOST	6

/* Makes the two counters change together. */
static DEFINE_RAW_SPINLOCK(ticket_lock);
static u64 last_ticket, last_flush_ticket;

/* Tracing is off, so the head covers all that ran before the ticket was issued. */
static void take_ticket(struct bt_cpu *cpu)
{
	struct bt_drain *drain = &cpu->drain;

	if (drain->serving != drain->served)
		return;
	/* Pairs with bt_cpus_ticket(). Seeing a later flush ticket only costs a flush. */
	drain->serving = smp_load_acquire(&last_ticket);
	drain->flush = READ_ONCE(last_flush_ticket) > drain->served;
	drain->goal = cpu->topa.head;
}

/* Returns false if the budget ran out first. */
static bool serve_ticket(struct bt_cpu *cpu, long *budget)
{
	struct bt_drain *drain = &cpu->drain;
	long before = *budget;

	if (drain->serving == drain->served || cpu->topa.tail < drain->goal)
		return true;
	if (drain->flush && !bt_pt_flush(cpu->decoder, budget)) {
		/* A flush ends, so it is progress too: a unit for a byte. */
		drain->progress += before;
		return false;
	}
	/* Pairs with bt_cpu_is_behind(): the counts are in the table by now. */
	smp_store_release(&drain->served, drain->serving);
	return true;
}

static void collect_decoder_stats(struct bt_cpu *cpu)
{
	struct bt_pt_stats *stats = bt_pt_stats(cpu->decoder);
	unsigned int i;

	if (bt_is_exact(stats->loss) && stats->skipped_bytes > cpu->may_skip) {
		stats->loss[BT_LOSS_BAD_TRACE]++;
		stats->error = "no sync point where tracing started";
	}
	cpu->may_skip = bt_is_exact(stats->loss) ? cpu->may_skip - stats->skipped_bytes : U64_MAX;

	for (i = 0; i < BT_NR_LOSSES; i++)
		bt_stat_add(i, stats->loss[i]);
	bt_stat_add(BT_STAT_DECODED_BYTES, stats->bytes);
	bt_stat_add(BT_STAT_SKIPPED_BYTES, stats->skipped_bytes);
	bt_stat_add(BT_STAT_CACHE_MISSES, stats->misses);
	bt_stat_add(BT_STAT_CACHE_EVICTIONS, stats->evictions);
	if (stats->error) {
		WRITE_ONCE(cpu->error_ip, stats->error_ip);
		WRITE_ONCE(cpu->error, stats->error);
	}
	*stats = (struct bt_pt_stats){};
}

/*
 * While work waits, slices grow until one decodes twice what is written between two.
 * Otherwise interrupts, or a tracer in them, could keep the wait from ending.
 */
static long next_budget(struct bt_cpu *cpu)
{
	struct bt_drain *drain = &cpu->drain;
	u64 written = cpu->topa.head - drain->head;

	if (!drain->pressed)
		drain->boost = 0;
	else if (2 * written > drain->progress)
		drain->boost = min(drain->boost + 1, MAX_BOOST);
	else
		drain->boost = max(drain->boost - 1, 0);
	drain->head = cpu->topa.head;
	drain->progress = 0;
	return SLICE_BUDGET << drain->boost;
}

void bt_drain_decode(struct bt_cpu *cpu)
{
	struct bt_topa *topa = &cpu->topa;
	long budget = next_budget(cpu);
	u64 start = local_clock();

	bt_code_catch_up(&cpu->code_cursor, cpu->decoder);
	take_ticket(cpu);
	for (;;) {
		size_t size;
		const u8 *trace = bt_topa_peek(topa, &size);

		if (!size && cpu->cut) {
			bt_pt_end(cpu->decoder);
			bt_raw_end();
			cpu->cut = false;
			cpu->synced = false;
		}
		if (budget <= 0 || !serve_ticket(cpu, &budget) || !size)
			break;
		size = bt_pt_decode(cpu->decoder, trace, size, &budget);
		bt_raw_trace(trace, size);
		WRITE_ONCE(topa->tail, topa->tail + size);
		cpu->drain.progress += size;
	}
	cpu->drain.pressed = bt_cpu_pressure(cpu) != BT_PRESSURE_LOW;
	collect_decoder_stats(cpu);
	bt_stat_add(BT_STAT_SLICES, 1);
	bt_stat_add(BT_STAT_DECODE_NS, local_clock() - start);
}

u64 bt_cpus_ticket(bool flush)
{
	u64 ticket;

	raw_spin_lock(&ticket_lock);
	ticket = last_ticket + 1;
	if (flush)
		WRITE_ONCE(last_flush_ticket, ticket);
	/* Pairs with take_ticket(). */
	smp_store_release(&last_ticket, ticket);
	raw_spin_unlock(&ticket_lock);

	/* A CPU that becomes active after our caller has looked at it sees the caller's writes. */
	smp_mb();
	return ticket;
}

bool bt_cpu_is_behind(const struct bt_cpu *cpu, u64 ticket)
{
	if (!READ_ONCE(cpu->active) || READ_ONCE(cpu->topa.circular))
		return false;
	/* Pairs with serve_ticket(). */
	return smp_load_acquire(&cpu->drain.served) < ticket;
}
