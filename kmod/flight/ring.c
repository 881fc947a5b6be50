// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>
#include <linux/string.h>
#include <asm/tsc.h>

#include "history/events.h"
#include "hw/caps.h"
#include "ring.h"
#include "text/journal.h"
#include "trace/cpu.h"

#define STRING_STEP		(BT_NOTE_VALUE_BITS / BITS_PER_BYTE)
#define NOTES_FOR(length)	(DIV_ROUND_UP(length, STRING_STEP) + 1)
#define TASK_NOTES		NOTES_FOR(TASK_COMM_LEN)

/* A gap, a task and a version. */
static_assert((TASK_NOTES + 2) * BT_NOTE_SIZE <= BT_RING_TRAILER);

static u8 *put_string(u8 *to, const char *string, size_t max)
{
	size_t length = strnlen(string, max), i;

	for (i = 0; i < length; i += STRING_STEP) {
		__le64 bytes = 0;

		memcpy(&bytes, string + i, min_t(size_t, length - i, STRING_STEP));
		to = bt_cpu_put_note(to, BT_NOTE_STRING, le64_to_cpu(bytes));
	}
	return to;
}

/* A task may have changed its name since it came in. */
static u8 *put_task_out(u8 *to, const struct bt_ring *ring, bool is_here)
{
	const char *comm = is_here && current->pid == ring->pid ? current->comm : ring->comm;

	return bt_cpu_put_note(put_string(to, comm, TASK_COMM_LEN), BT_NOTE_TASK_OUT, ring->pid);
}

/* Each of these changes its state after the note, so that a copy from an NMI lacks none. */

static void note_task_out(struct bt_cpu *cpu)
{
	u8 notes[TASK_NOTES * BT_NOTE_SIZE];

	bt_cpu_append(cpu, notes, put_task_out(notes, &cpu->ring, true) - notes);
	WRITE_ONCE(cpu->ring.in_task, false);
}

static void note_task_in(struct bt_cpu *cpu, const struct task_struct *task)
{
	u8 notes[TASK_NOTES * BT_NOTE_SIZE], *end;
	struct bt_ring *ring = &cpu->ring;

	ring->pid = task->pid;
	memcpy(ring->comm, task->comm, TASK_COMM_LEN);
	end = put_string(notes, ring->comm, TASK_COMM_LEN);
	bt_cpu_append(cpu, notes, bt_cpu_put_note(end, BT_NOTE_TASK_IN, ring->pid) - notes);
	WRITE_ONCE(ring->in_task, true);
	ring->has_run = true;
}

/* The sync point that follows lets a decoder start afresh, at a known time. */
static void note_version(struct bt_cpu *cpu, u64 version)
{
	if (cpu->ring.has_new_trace)
		bt_cpu_note(cpu, BT_NOTE_TEXT, cpu->ring.version);
	cpu->ring.has_new_trace = false;
	cpu->synced = false;
	WRITE_ONCE(cpu->ring.version, version);
}

static noinline_for_stack void note_marker(struct bt_cpu *cpu, const char *text)
{
	u8 notes[NOTES_FOR(BT_MAX_STRING) * BT_NOTE_SIZE];
	u8 *end = put_string(notes, text, BT_MAX_STRING);

	bt_cpu_append(cpu, notes, bt_cpu_put_note(end, BT_NOTE_MARKER, 0) - notes);
}

/* A suspend can reset the TSC, and times after that would all lie before the older trace's. */
static void heed_tsc_reset(struct bt_cpu *cpu)
{
	if (cpu->ring.stop_tsc && rdtsc() < cpu->ring.stop_tsc)
		bt_topa_wipe(&cpu->topa);
	cpu->ring.stop_tsc = cpu->wanted ? 0 : rdtsc();
}

static void write_notes(struct bt_cpu *cpu, const struct task_struct *next, const char *marker)
{
	bool will_trace = bt_cpu_should_trace(cpu);
	u64 version = bt_journal_version();
	struct bt_ring *ring = &cpu->ring;

	heed_tsc_reset(cpu);
	if (xchg(&ring->missed_nmi, false))
		bt_cpu_note(cpu, BT_NOTE_GAP, BT_LOSS_NMI);
	if (marker)
		note_marker(cpu, marker);
	if (ring->has_run && bt_cpu_is_paused(cpu)) {
		bt_cpu_note(cpu, BT_NOTE_PAUSE, 0);
		ring->has_run = false;
	}
	if (ring->in_task && (next || !will_trace))
		note_task_out(cpu);
	if (version != ring->version)
		note_version(cpu, version);
	if (!ring->in_task && will_trace)
		note_task_in(cpu, next ?: current);
}

static void run_slice(struct bt_cpu *cpu, const struct task_struct *next, const char *marker)
{
	if (bt_cpu_open_slice(cpu))
		cpu->ring.has_new_trace = true;
	write_notes(cpu, next, marker);
	bt_cpu_close_slice(cpu);
}

void bt_ring_slice(const struct task_struct *next, const char *marker)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	run_slice(cpu, next, marker);
	/* Its gap belongs here, and not at the next task switch. */
	if (READ_ONCE(cpu->ring.missed_nmi))
		run_slice(cpu, NULL, NULL);
}

static bool is_recording(int nr, void *unused)
{
	const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	return READ_ONCE(cpu->active) && READ_ONCE(cpu->topa.circular);
}

static void slice_here(void *marker)
{
	if (is_recording(smp_processor_id(), NULL))
		bt_ring_slice(NULL, marker);
}

void bt_rings_note_text(void)
{
	/* Pairs with bt_cpu_start(): a CPU that is not seen as active sees the version. */
	smp_mb();
	on_each_cpu_cond(is_recording, slice_here, NULL, true);
}

void bt_rings_mark(const struct cpumask *cpus, const char *text)
{
	smp_call_function_any(cpus, slice_here, (void *)text, true);
}

void bt_ring_wipe(unsigned int nr)
{
	struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	if (xchg(&cpu->ring.has_trace, false))
		bt_topa_wipe(&cpu->topa);
}

void bt_ring_hold(struct bt_hold *hold)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	*hold = (struct bt_hold){ .was_in_slice = cpu->in_slice, .was_resuming = cpu->resuming };
	WRITE_ONCE(cpu->in_slice, true);
	WRITE_ONCE(cpu->resuming, cpu->resuming || cpu->on);
	hold->was_on = cpu->active && bt_unit_hold();
}

void bt_ring_go_on(const struct bt_hold *hold)
{
	struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	bt_unit_go_on(hold->was_on);
	WRITE_ONCE(cpu->resuming, hold->was_resuming);
	WRITE_ONCE(cpu->in_slice, hold->was_in_slice);
	if (cpu->active && !cpu->in_slice &&
	    (READ_ONCE(cpu->ring.missed_nmi) || cpu->on != bt_cpu_should_trace(cpu)))
		bt_ring_slice(NULL, NULL);
}

static void describe(unsigned int nr, struct bt_window *window)
{
	const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	*window = (struct bt_window){
		.cpu = nr,
		.config = cpu->decoder_config,
		.switch_ip = bt_code_switch_ip,
		.clock = bt_caps_clock(),
		.tsc_khz = tsc_khz,
		.newest_version = READ_ONCE(cpu->ring.version),
	};
	window->clock.mtc_period = cpu->ring.mtc_period;
	/* The programs may be gone, and their spaces given to others. */
	window->config.read_user_code = NULL;
}

static bool is_at_rest(const struct bt_cpu *cpu, u64 head)
{
	/* It is checked on both sides of the copy. */
	smp_rmb();
	return READ_ONCE(cpu->ring.has_trace) && !READ_ONCE(cpu->active) &&
	       READ_ONCE(cpu->topa.head) == head;
}

bool bt_ring_copy(unsigned int nr, const struct bt_hold *hold, u8 *buf, size_t size,
		  struct bt_window *window)
{
	const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);
	u64 head = READ_ONCE(cpu->topa.head);
	bool failed = false, stopped = false;
	u8 *end;

	if (hold ? !cpu->ring.has_trace : !is_at_rest(cpu, head))
		return false;
	describe(nr, window);
	size = min(size - BT_RING_TRAILER, bt_topa_size(&cpu->topa));

	/* Unless a slice has taken note of its stop, only the unit knows where output ended. */
	if (hold && (hold->was_on || cpu->on)) {
		if (!bt_unit_locate(&cpu->topa, &head))
			size = 0;
		failed = !size || (!hold->was_on && !hold->was_in_slice);
		stopped = bt_unit_met_trace_stop();
	}
	bt_topa_copy(&cpu->topa, head, buf, size);

	end = buf + size;
	if (failed || stopped)
		end = bt_cpu_put_note(end, BT_NOTE_GAP,
				      failed ? BT_LOSS_HARDWARE : BT_LOSS_TRACE_STOP);
	if (cpu->ring.in_task)
		end = put_task_out(end, &cpu->ring, hold);
	end = bt_cpu_put_note(end, BT_NOTE_TEXT, window->newest_version);
	window->trace = buf;
	window->size = end - buf;
	return hold || is_at_rest(cpu, head);
}
