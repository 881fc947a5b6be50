// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/moduleparam.h>
#include <linux/processor.h>
#include <linux/vmalloc.h>

#include "cpu.h"
#include "drain.h"
#include "error_log.h"
#include "flight/flight.h"
#include "flight/spares.h"
#include "hw/caps.h"
#include "hw/pmi.h"
#include "ring/raw.h"
#include "scope/context.h"
#include "scope/gate.h"
#include "scope/scope.h"
#include "scope/tasks.h"
#include "stats.h"
#include "text/code.h"
#include "user/space.h"

/* The first PSB may follow the packets that announce the start, but no branch. */
#define MAX_LEAD_IN	32
#define MAX_DECODER_MB	256

struct bt_options bt_options = { .poll = true, .halt_counters = true };
DEFINE_PER_CPU(struct bt_cpu, bt_cpus);
bool bt_cpus_frozen;

static unsigned int decoder_size_mb = BT_PT_DEFAULT_MEMORY / SZ_1M;

static int set_decoder_size(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, MAX_DECODER_MB);
}

module_param_call(decoder_size_mb, set_decoder_size, param_get_uint, &decoder_size_mb, 0400);
MODULE_PARM_DESC(decoder_size_mb, "Size of each CPU's decoder, 1 to 256; a MiB holds 5000 edges");

static size_t decoder_size(void)
{
	return decoder_size_mb * SZ_1M;
}

void bt_cpu_prepare(unsigned int nr)
{
	const struct cpuinfo_x86 *model = &cpu_data(nr);
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);
	u8 mtc_period = bt_plan.program.packets.mtc_period;
	struct bt_pt_config config;
	bool same;

	memcpy(&config, &bt_plan.decoder, sizeof(config));
	config.errata = bt_pt_errata(model->x86, model->x86_model, model->x86_stepping);
	same = !memcmp(&config, &cpu->decoder_config, sizeof(config));
	if (!same || mtc_period != cpu->ring.mtc_period)
		bt_ring_wipe(nr);
	memcpy(&cpu->decoder_config, &config, sizeof(config));
	cpu->ring.mtc_period = mtc_period;
	cpu->ring.contexts = bt_plan.contexts;

	if (!cpu->decoder_memory || (cpu->decoder && same))
		return;
	if (cpu->decoder)
		memset(cpu->decoder_memory, 0, decoder_size());
	cpu->decoder = bt_pt_init(cpu->decoder_memory, decoder_size(), &config);
}

static int alloc_ring(struct bt_topa *topa, size_t size, int node)
{
	bool single_entry = !bt_cap(BT_CAP_MULTI_ENTRY_TOPA);

	if (bt_flight_mode())
		return bt_topa_alloc_circular(topa, size, node, single_entry);
	return bt_topa_alloc(topa, size, node, single_entry);
}

int bt_cpu_claim(unsigned int nr, size_t buffer_size)
{
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	if (!bt_flight_mode() && !cpu->decoder_memory) {
		cpu->decoder_memory = vzalloc_node(decoder_size(), cpu_to_node(nr));
		if (!cpu->decoder_memory)
			return bt_error(-ENOMEM, "no memory for the decoder of CPU %u", nr);
	}
	if (!cpu->topa.table && alloc_ring(&cpu->topa, buffer_size, cpu_to_node(nr)))
		return bt_error(-ENOMEM, "no memory for the %zu KiB buffer of CPU %u",
				buffer_size / SZ_1K, nr);
	if (bt_flight_mode() && bt_spares_add_cpu(nr, bt_topa_size(&cpu->topa)))
		return bt_error(-ENOMEM, "no memory for copies of the buffer of CPU %u", nr);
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

	bt_spares_free();
	for_each_possible_cpu(nr) {
		struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

		cpu->ring.has_trace = false;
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

	return bt_topa_size(&cpu->topa) + (cpu->decoder_memory ? decoder_size() : 0);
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
	return bt_plan.is_trial || bt_gate_is_open();
}

/*
 * To know the context when the gate opens, a decoder must follow the flow while it is
 * closed. But in a circular ring that would overwrite what the gate was opened for.
 */
static bool mutes(const struct bt_cpu *cpu)
{
	return bt_plan.decoder.role && !cpu->topa.circular;
}

bool bt_cpu_is_paused(const struct bt_cpu *cpu)
{
	return !cpu->wanted || cpu->at_trace_stop || READ_ONCE(bt_cpus_frozen) ||
	       !(mutes(cpu) || gate_is_open());
}

bool bt_cpu_should_trace(const struct bt_cpu *cpu)
{
	return cpu->followed && !bt_cpu_is_paused(cpu);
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
	if (!cpu->topa.circular) {
		cpu->cut = true;
		return;
	}
	/* New bytes may lie beyond the head, where they would pass for the oldest. */
	if (loss == BT_LOSS_HARDWARE)
		bt_topa_wipe(&cpu->topa);
	bt_cpu_note(cpu, BT_NOTE_GAP, loss);
	cpu->synced = false;
}

static void stop_unit(struct bt_cpu *cpu)
{
	u64 old_head = cpu->topa.head;
	enum bt_unit_end end;

	if (!cpu->wanted && cpu->topa.circular)
		cpu->synced = false;
	if (!cpu->wanted && cpu->synced)
		cpu->cut = true;
	if (!cpu->on)
		return;
	end = bt_unit_stop(&cpu->topa);
	WRITE_ONCE(cpu->on, false);
	count_output(cpu, old_head);
	cpu->at_trace_stop = end == BT_UNIT_TRACE_STOP;
	if (cpu->at_trace_stop)
		lose(cpu, BT_LOSS_TRACE_STOP);
	else if (end != BT_UNIT_WHOLE)
		lose(cpu, end == BT_UNIT_FULL ? BT_LOSS_FULL_BUFFER : BT_LOSS_HARDWARE);
}

void bt_cpu_append(struct bt_cpu *cpu, const u8 *notes, size_t size)
{
	u64 old_head = cpu->topa.head;

	if (!cpu->cut && !bt_topa_append(&cpu->topa, notes, size))
		lose(cpu, BT_LOSS_FULL_BUFFER);
	count_output(cpu, old_head);
}

void bt_cpu_note(struct bt_cpu *cpu, enum bt_note note, u64 value)
{
	u8 packet[BT_NOTE_SIZE];

	/* A decoder would skip what comes before the first sync point. */
	if (cpu->decoder && !cpu->synced && !bt_topa_unread(&cpu->topa)) {
		bt_pt_note(cpu->decoder, bt_note_payload(note, value));
		bt_raw_note(bt_note_payload(note, value));
	} else {
		bt_cpu_append(cpu, packet, bt_cpu_put_note(packet, note, value) - packet);
	}
}

bool bt_cpu_would_lack_context(void)
{
	return bt_plan.contexts != BT_BOTH && (bt_context_now() & BT_NOTE_IN_UNKNOWN);
}

/* Each start repeats the notes that have a state, for a decoder that has lost its way. */
static void write_notes(struct bt_cpu *cpu)
{
	static const u8 idle_psb[] = {
		0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
		0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
		0x02, 0x23,
	};

	if (bt_plan.program.user)
		bt_cpu_note(cpu, BT_NOTE_SPACE, cpu->space);
	if (!bt_plan.decoder.role)
		return;
	/* A window starts at a sync point, and the CPU's own would come after these notes. */
	if (cpu->topa.circular && !cpu->synced)
		bt_cpu_append(cpu, idle_psb, sizeof(idle_psb));
	cpu->muted = mutes(cpu) && !gate_is_open();
	bt_cpu_note(cpu, BT_NOTE_MUTE, cpu->muted);
	if (!cpu->context_known || !cpu->synced) {
		bool lacks = bt_cpu_would_lack_context();

		/* A window's views go by its trace alone. */
		if (lacks && cpu->topa.circular)
			bt_cpu_note(cpu, BT_NOTE_GAP, BT_LOSS_CONTEXT);
		bt_cpu_note(cpu, BT_NOTE_CONTEXT, bt_context_now());
		bt_stat_add(BT_LOSS_CONTEXT, lacks);
	}
	cpu->context_known = true;
}

static void start_unit(struct bt_cpu *cpu)
{
	if (!bt_cpu_should_trace(cpu) || cpu->cut) {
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
	if (!cpu->on && cpu->topa.circular)
		bt_cpu_note(cpu, BT_NOTE_GAP, BT_LOSS_HARDWARE);
}

bool bt_cpu_open_slice(struct bt_cpu *cpu)
{
	bool was_on;

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->in_slice, true);
	barrier();
	was_on = cpu->on;
	WRITE_ONCE(cpu->resuming, was_on && bt_cpu_should_trace(cpu));
	stop_unit(cpu);
	return was_on;
}

void bt_cpu_close_slice(struct bt_cpu *cpu)
{
	start_unit(cpu);
	WRITE_ONCE(cpu->resuming, false);
	barrier();
	WRITE_ONCE(cpu->in_slice, false);
	/* The NMI of a freeze may have come too late for this slice. */
	bt_cpu_freeze();
}

void bt_cpu_slice(enum bt_pressure min_pressure)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	u64 counters = 0;

	if (!cpu->active)
		return;
	if (cpu->topa.circular) {
		bt_ring_slice(NULL, NULL);
		return;
	}
	/* First, so that an NMI that is already due arrives while we still trace. */
	if (READ_ONCE(bt_options.halt_counters))
		counters = bt_pmi_halt_counters();
	bt_cpu_open_slice(cpu);
	/* The stop can raise our PMI, after which perf's handler resumes them. */
	if (counters)
		bt_pmi_halt_counters();
	if (bt_cpu_pressure(cpu) >= min_pressure) {
		pause_graph_tracing();
		bt_drain_decode(cpu);
		unpause_graph_tracing();
	}
	bt_cpu_close_slice(cpu);
	bt_pmi_resume_counters(counters);
}

void bt_cpu_freeze(void)
{
	const struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	if (READ_ONCE(bt_cpus_frozen) && cpu->on && !cpu->in_slice)
		bt_cpu_slice(BT_PRESSURE_NEVER);
}

void bt_cpu_run_task(const struct task_struct *task)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	bool followed = !bt_plan.by_task || bt_tasks_follows(task);
	bool is_noted = cpu->topa.circular && task != current;
	u16 space = cpu->space;

	/* For a task that runs no user code, any space will do. */
	if (bt_plan.program.user && followed && task->mm)
		space = bt_space_number(task->mm);
	if (followed == cpu->followed && space == cpu->space && !(followed && is_noted))
		return;
	cpu->followed = followed;
	cpu->space = space;
	if (is_noted)
		bt_ring_slice(task, NULL);
	else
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
	if (mutes(cpu) ? cpu->muted == open : cpu->on != bt_cpu_should_trace(cpu))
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

void bt_cpu_start(void)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	/* It came online, and we could not claim it. */
	WRITE_ONCE(cpu->failed, !cpu->unit.claim);
	if (cpu->failed) {
		bt_stat_add(BT_LOSS_HARDWARE, 1);
		return;
	}
	if (cpu->decoder)
		bt_pt_set_switch_ip(cpu->decoder, bt_code_switch_ip);
	cpu->followed = !bt_plan.by_task || bt_tasks_follows(current);
	cpu->space = bt_space_number(current->mm);
	cpu->at_trace_stop = false;
	cpu->wanted = true;
	WRITE_ONCE(cpu->ring.has_trace, cpu->topa.circular);
	/* Pairs with bt_rings_note_text(). */
	smp_store_mb(cpu->active, true);
	bt_pmi_unmask();
	bt_cpu_slice(BT_PRESSURE_HIGH);
	/* Only a stop shows whether the unit took the table. */
	bt_cpu_slice(BT_PRESSURE_HIGH);
}

void bt_cpu_stop(void)
{
	this_cpu_write(bt_cpus.failed, false);
	this_cpu_write(bt_cpus.wanted, false);
	bt_cpu_slice(BT_PRESSURE_LOW);
}

void bt_cpu_deactivate(void)
{
	this_cpu_write(bt_cpus.active, false);
}
