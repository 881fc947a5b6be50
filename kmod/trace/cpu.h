/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer of one CPU. Each CPU decodes its own trace, in slices: short spans
 * with interrupts and tracing off, so that the decoder does not feed itself and
 * no interrupt goes uncounted. In flight mode slices only write notes; see flight/ring.h.
 */
#ifndef BRTALLY_TRACE_CPU_H
#define BRTALLY_TRACE_CPU_H

#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/unaligned.h>

#include "decode/pt.h"
#include "decode/pt_note.h"
#include "flight/ring.h"
#include "hw/topa.h"
#include "hw/unit.h"
#include "text/code.h"

struct bt_options {
	bool drop;		/* lose trace rather than make the traced work wait */
	bool poll;		/* check the unit from a timer too */
	bool halt_counters;	/* keep perf's NMIs out of slices */
};

extern struct bt_options bt_options;

struct bt_cpu {
	/* The session changes these, and only while the CPU is not @active. */
	struct bt_unit unit;
	struct bt_topa topa;
	void *decoder_memory;
	struct bt_pt *decoder;
	struct bt_pt_config decoder_config;

	/*
	 * Only the CPU itself writes the rest, with interrupts off. Its NMI
	 * handler stays away from the unit and the ring while @in_slice.
	 */
	bool active;		/* it may have trace or counts that were not handed in */
	bool failed;		/* it should be tracing, and could not be claimed */
	bool wanted;		/* it should be tracing */
	bool followed;		/* the task that it runs is to be traced */
	bool at_trace_stop;	/* it stays off until it is started again */
	bool on;		/* we left TraceEn set */
	bool in_slice;
	bool resuming;		/* this slice stops tracing that is to go on */
	bool cut;		/* the trace ends at the head; it restarts once that is read */
	bool synced;		/* new trace continues what the decoder has seen */
	bool muted;		/* the latest BT_NOTE_MUTE */
	bool context_known;	/* the decoder will know the context in which tracing resumes */
	u16 space;		/* of the task's user code */
	u64 may_skip;		/* bytes that the decoder can pass over with no new loss */
	struct bt_code_cursor code_cursor;
	const char *error;	/* the decoder's latest complaint */
	u64 error_ip;
	struct bt_ring ring;

	struct bt_drain {
		u64 serving;	/* the ticket being worked on */
		u64 served;	/* other CPUs read this */
		u64 goal;	/* the head when @serving was taken */
		bool flush;
		int boost;	/* how often a slice's budget is doubled */
		u64 head;	/* as the latest slice found it */
		u64 progress;	/* of that slice, in bytes */
		bool pressed;	/* it left so much that the work went on waiting */
	} drain;
};

DECLARE_PER_CPU(struct bt_cpu, bt_cpus);

/* How close a ring is to overflowing. */
enum bt_pressure {
	BT_PRESSURE_LOW,
	BT_PRESSURE_HIGH,
	BT_PRESSURE_URGENT,
	BT_PRESSURE_NEVER,	/* more than there can be */
};

enum bt_pressure bt_cpu_pressure(const struct bt_cpu *cpu);

/* Allocates what @nr lacks, claims its unit, and explains a failure in the error log. */
int bt_cpu_claim(unsigned int nr, size_t buffer_size);
void bt_cpu_release(unsigned int nr);
size_t bt_cpu_memory(unsigned int nr);

/*
 * Sets @nr's decoder up for bt_plan, unless it is already; a circular ring loses the
 * trace that bt_plan cannot decode. The CPU must not be active.
 */
void bt_cpu_prepare(unsigned int nr);

/* Frees all buffers and decoders. No CPU may be claimed. */
void bt_cpus_free(void);

/* While this is set, no slice starts tracing. */
extern bool bt_cpus_frozen;

/* Writes a note's packet, and returns its end. */
static inline u8 *bt_cpu_put_note(u8 *to, enum bt_note note, u64 value)
{
	static const u8 opcode[] = BT_NOTE_OPCODE;

	memcpy(to, opcode, sizeof(opcode));
	put_unaligned_le64(bt_note_payload(note, value), to + sizeof(opcode));
	return to + BT_NOTE_SIZE;
}

/* These act on this CPU, and need interrupts off. */

/* Whether a start here and now would cost a BT_LOSS_CONTEXT. */
bool bt_cpu_would_lack_context(void);

/* One that cannot trace counts a BT_LOSS_HARDWARE. */
void bt_cpu_start(void);

/* Stops tracing. Once it has served a flush ticket, the CPU can be deactivated. */
void bt_cpu_stop(void);
void bt_cpu_deactivate(void);

/* Runs a slice. It decodes only under pressure @min_pressure or more. */
void bt_cpu_slice(enum bt_pressure min_pressure);

/* Whether it would not even trace a task that is followed. */
bool bt_cpu_is_paused(const struct bt_cpu *cpu);

/* The parts of a slice. The first returns whether the CPU was tracing. */
bool bt_cpu_open_slice(struct bt_cpu *cpu);
bool bt_cpu_should_trace(const struct bt_cpu *cpu);
void bt_cpu_note(struct bt_cpu *cpu, enum bt_note note, u64 value);
void bt_cpu_append(struct bt_cpu *cpu, const u8 *notes, size_t size);
void bt_cpu_close_slice(struct bt_cpu *cpu);

/* Heeds bt_cpus_frozen now. Safe in NMI context. */
void bt_cpu_freeze(void);

/* @task runs next, or has new user code. */
void bt_cpu_run_task(const struct task_struct *task);

/* Starts or stops tracing, if the gate has moved. Safe in NMI context. */
void bt_cpu_refresh(void);

/* From NMI context: keeps output going on a CPU that cannot change regions by itself. */
void bt_cpu_next_region(void);

/* Stops tracing for good, from any context. */
void bt_cpu_emergency_stop(void);

#endif
