// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/processor.h>
#include <linux/sched/clock.h>
#include <linux/spinlock.h>
#include <linux/unaligned.h>
#include <linux/vmalloc.h>

#include "cpu.h"
#include "decode/pt_note.h"
#include "error_log.h"
#include "hw/caps.h"
#include "hw/pmi.h"
#include "scope/context.h"
#include "scope/gate.h"
#include "scope/scope.h"
#include "scope/tasks.h"
#include "stats.h"
#include "text/code.h"
#include "user/space.h"
#include "view/verdict.h"

/* Some 30 us of decoding. */
#define SLICE_BUDGET	3000

/* The first PSB may follow the packets that announce the start, but no branch. */
#define MAX_LEAD_IN	32

struct bt_options bt_options = { .poll = true, .halt_counters = true };
DEFINE_PER_CPU(struct bt_cpu, bt_cpus);

/* Makes the two counters change together. */
static DEFINE_RAW_SPINLOCK(ticket_lock);
static u64 last_ticket, last_flush_ticket;

void bt_cpu_prepare(unsigned int nr)
{
	const struct cpuinfo_x86 *model = &cpu_data(nr);
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);
	struct bt_pt_config config;

	memcpy(&config, &bt_plan.decoder, sizeof(config));
	config.errata = bt_pt_errata(model->x86, model->x86_model, model->x86_stepping);
	if (!cpu->decoder_memory ||
	    (cpu->decoder && !memcmp(&config, &cpu->decoder_config, sizeof(config))))
		return;
	if (cpu->decoder)
		memset(cpu->decoder_memory, 0, BT_PT_DEFAULT_MEMORY);
	memcpy(&cpu->decoder_config, &config, sizeof(config));
	cpu->decoder = bt_pt_init(cpu->decoder_memory, BT_PT_DEFAULT_MEMORY, &config);
}

int bt_cpu_claim(unsigned int nr, size_t buffer_size)
{
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	if (!cpu->decoder_memory)
		cpu->decoder_memory = vzalloc_node(BT_PT_DEFAULT_MEMORY, cpu_to_node(nr));
	if (!cpu->decoder_memory)
		return bt_error(-ENOMEM, "no memory for the decoder of CPU %u", nr);
	if (!cpu->topa.table &&
	    bt_topa_alloc(&cpu->topa, buffer_size, cpu_to_node(nr),
			  !bt_cap(BT_CAP_MULTI_ENTRY_TOPA)))
		return bt_error(-ENOMEM, "no memory for the %zu KiB buffer of CPU %u",
				buffer_size / SZ_1K, nr);
	return bt_unit_claim(&cpu->unit, nr);
}

void bt_cpu_release(unsigned int nr)
{
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	if (cpu->unit.claim)
		bt_unit_release(&cpu->unit, nr);
}

void bt_cpus_free(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

		bt_topa_free(&cpu->topa);
		vfree(cpu->decoder_memory);
		cpu->decoder_memory = NULL;
		cpu->decoder = NULL;
		/* A drain that came as the CPU stopped may have left a goal in the old ring. */
		cpu->drain.goal = 0;
	}
}

size_t bt_cpu_memory(unsigned int nr)
{
	const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	return bt_topa_size(&cpu->topa) + (cpu->decoder_memory ? BT_PT_DEFAULT_MEMORY : 0);
}

enum bt_pressure bt_cpu_pressure(const struct bt_cpu *cpu)
{
	size_t unread = bt_topa_unread(&cpu->topa), size = bt_topa_size(&cpu->topa);

	if (unread >= size / 2 || READ_ONCE(cpu->cut))
		return BT_PRESSURE_URGENT;
	return unread >= size / 4 ? BT_PRESSURE_HIGH : BT_PRESSURE_LOW;
}

static bool gate_is_open(void)
{
	return !bt_plan.gated || bt_gate_is_open();
}

/* To know the context when the gate opens, a decoder must follow the flow while it is closed. */
static bool should_trace(const struct bt_cpu *cpu)
{
	return cpu->wanted && cpu->followed && !cpu->at_trace_stop &&
	       (bt_plan.decoder.role || gate_is_open());
}

static void count_output(const struct bt_cpu *cpu, u64 old_head)
{
	size_t size = bt_topa_size(&cpu->topa);

	bt_stat_add(BT_STAT_TRACE_BYTES, cpu->topa.head - old_head);
	bt_stat_add(BT_STAT_BUFFER_WRAPS, cpu->topa.head / size - old_head / size);
}

static void lose(struct bt_cpu *cpu, enum bt_loss loss)
{
	bt_stat_add(loss, 1);
	cpu->cut = true;
}

static void stop_unit(struct bt_cpu *cpu)
{
	u64 old_head = cpu->topa.head;
	enum bt_unit_end end;

	if (!cpu->wanted && cpu->synced)
		cpu->cut = true;
	if (!cpu->on)
		return;
	end = bt_unit_stop(&cpu->topa);
	cpu->on = false;
	count_output(cpu, old_head);
	cpu->at_trace_stop = end == BT_UNIT_TRACE_STOP;
	if (cpu->at_trace_stop)
		lose(cpu, BT_LOSS_TRACE_STOP);
	else if (end != BT_UNIT_WHOLE)
		lose(cpu, end == BT_UNIT_FULL ? BT_LOSS_FULL_BUFFER : BT_LOSS_HARDWARE);
}

static void write_note(struct bt_cpu *cpu, enum bt_note note, u64 value)
{
	u8 packet[BT_NOTE_SIZE] = { BT_NOTE_OPCODE };
	u64 payload = bt_note_payload(note, value);
	u64 old_head = cpu->topa.head;

	/* A decoder would skip what comes before the first sync point. */
	if (!cpu->synced && !bt_topa_unread(&cpu->topa)) {
		bt_pt_note(cpu->decoder, payload);
		return;
	}
	put_unaligned_le64(payload, packet + sizeof(packet) - sizeof(payload));
	if (!cpu->cut && !bt_topa_append(&cpu->topa, packet, sizeof(packet)))
		lose(cpu, BT_LOSS_FULL_BUFFER);
	count_output(cpu, old_head);
}

/* Each start repeats the notes that have a state, for a decoder that has lost its way. */
static void write_notes(struct bt_cpu *cpu)
{
	if (bt_plan.program.user)
		write_note(cpu, BT_NOTE_SPACE, cpu->space);
	if (!bt_plan.decoder.role)
		return;
	cpu->muted = !gate_is_open();
	write_note(cpu, BT_NOTE_MUTE, cpu->muted);
	if (!cpu->context_known || !cpu->synced)
		write_note(cpu, BT_NOTE_CONTEXT, bt_context_now());
	cpu->context_known = true;
}

static void start_unit(struct bt_cpu *cpu)
{
	if (!should_trace(cpu) || cpu->cut) {
		cpu->context_known = false;
		return;
	}
	write_notes(cpu);
	if (cpu->cut)
		return;
	if (!cpu->synced)
		cpu->may_skip = MAX_LEAD_IN;
	cpu->on = bt_unit_start(&cpu->topa, &bt_plan.program, !cpu->synced);
	cpu->synced = cpu->on;
	if (!cpu->on)
		bt_stat_add(BT_LOSS_HARDWARE, 1);
}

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

	if (drain->serving == drain->served || cpu->topa.tail < drain->goal)
		return true;
	if (drain->flush && !bt_pt_flush(cpu->decoder, budget))
		return false;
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

static void decode(struct bt_cpu *cpu, long budget)
{
	struct bt_topa *topa = &cpu->topa;
	u64 start = local_clock();

	bt_code_catch_up(&cpu->code_cursor, cpu->decoder);
	take_ticket(cpu);
	for (;;) {
		size_t size;
		const u8 *trace = bt_topa_peek(topa, &size);

		if (!size && cpu->cut) {
			bt_pt_end(cpu->decoder);
			cpu->cut = false;
			cpu->synced = false;
		}
		if (budget <= 0 || !serve_ticket(cpu, &budget) || !size)
			break;
		size = bt_pt_decode(cpu->decoder, trace, size, &budget);
		WRITE_ONCE(topa->tail, topa->tail + size);
	}
	collect_decoder_stats(cpu);
	bt_stat_add(BT_STAT_SLICES, 1);
	bt_stat_add(BT_STAT_DECODE_NS, local_clock() - start);
}

/*
 * From half full on, the budget doubles with each sixteenth of the ring. So a slice
 * comes to decode more than the interrupt that ran it wrote, even under a tracer.
 */
static long budget_of(const struct bt_cpu *cpu)
{
	long sixteenths = 16 * bt_topa_unread(&cpu->topa) / bt_topa_size(&cpu->topa);

	return SLICE_BUDGET << (sixteenths < 8 ? 0 : min(sixteenths - 6, 6L));
}

void bt_cpu_slice(enum bt_pressure min_pressure)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	u64 counters = 0;

	lockdep_assert_irqs_disabled();
	if (!cpu->active)
		return;
	/* First, so that an NMI that is already due arrives while we still trace. */
	if (READ_ONCE(bt_options.halt_counters))
		counters = bt_pmi_halt_counters();
	WRITE_ONCE(cpu->in_slice, true);
	barrier();
	WRITE_ONCE(cpu->resuming, cpu->on && should_trace(cpu));
	stop_unit(cpu);

	if (bt_cpu_pressure(cpu) >= min_pressure) {
		pause_graph_tracing();
		decode(cpu, budget_of(cpu));
		unpause_graph_tracing();
	}

	start_unit(cpu);
	WRITE_ONCE(cpu->resuming, false);
	barrier();
	WRITE_ONCE(cpu->in_slice, false);
	bt_pmi_resume_counters(counters);
}

void bt_cpu_run_task(const struct task_struct *task)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	bool followed = !bt_plan.by_task || bt_tasks_follows(task);
	u16 space = cpu->space;

	/* For a task that runs no user code, any space will do. */
	if (bt_plan.program.user && followed && task->mm)
		space = bt_space_number(task->mm);
	if (followed == cpu->followed && space == cpu->space)
		return;
	cpu->followed = followed;
	cpu->space = space;
	bt_cpu_slice(BT_PRESSURE_NEVER);
}

void bt_cpu_refresh(void)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	bool open = gate_is_open();

	if (!cpu->active)
		return;
	if (cpu->in_slice) {
		/* This NMI cannot be traced. */
		bt_stat_add(BT_LOSS_NMI, open && cpu->followed && !cpu->resuming);
		return;
	}
	if (bt_plan.decoder.role ? cpu->muted == open : cpu->on != should_trace(cpu))
		bt_cpu_slice(BT_PRESSURE_NEVER);
}

void bt_cpu_next_region(void)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	/* A slice changes regions by itself. */
	if (!cpu->topa.single_entry || cpu->in_slice || !cpu->on)
		return;
	stop_unit(cpu);
	start_unit(cpu);
}

void bt_cpu_emergency_stop(void)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	if (!cpu->active)
		return;
	/* This may have struck a slice before it could set @on. */
	WRITE_ONCE(cpu->wanted, false);
	bt_unit_stop(&cpu->topa);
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
	/* Pairs with serve_ticket(). */
	return READ_ONCE(cpu->active) && smp_load_acquire(&cpu->drain.served) < ticket;
}

void bt_cpu_start(void)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	/* It came online, and we could not claim it. */
	if (!cpu->unit.claim) {
		bt_stat_add(BT_LOSS_HARDWARE, 1);
		return;
	}
	bt_pt_set_switch_ip(cpu->decoder, bt_code_switch_ip);
	cpu->followed = !bt_plan.by_task || bt_tasks_follows(current);
	cpu->space = bt_space_number(current->mm);
	cpu->at_trace_stop = false;
	cpu->wanted = true;
	WRITE_ONCE(cpu->active, true);
	bt_pmi_unmask();
	bt_cpu_slice(BT_PRESSURE_HIGH);
	/* Only a stop shows whether the unit took the table. */
	bt_cpu_slice(BT_PRESSURE_HIGH);
}

void bt_cpu_stop(void)
{
	this_cpu_write(bt_cpus.wanted, false);
	bt_cpu_slice(BT_PRESSURE_LOW);
}

void bt_cpu_deactivate(void)
{
	this_cpu_write(bt_cpus.active, false);
}
