/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU's circular ring. Its slices decode nothing: they only write the notes that tell
 * which task ran, and under which version of kernel text.
 */
#ifndef BRTALLY_FLIGHT_RING_H
#define BRTALLY_FLIGHT_RING_H

#include <linux/sched.h>

#include "history/window.h"

/* What a copy adds to the bytes of a ring, at most. */
#define BT_RING_TRAILER		128

/* Part of struct bt_cpu, under its rules. */
struct bt_ring {
	bool has_trace;		/* false while it is being wiped, and until the CPU starts */
	bool has_new_trace;	/* since the latest BT_NOTE_TEXT */
	bool missed_nmi;	/* one came during a slice, and no note tells of it yet */
	bool has_run;		/* a task has, since the latest BT_NOTE_PAUSE */
	bool in_task;		/* the latest task note is a BT_NOTE_TASK_IN, of this task: */
	pid_t pid;
	char comm[TASK_COMM_LEN];
	u64 version;		/* of the text that the CPU runs */
	u64 stop_tsc;		/* when the CPU was stopped; 0 once it is started */
	u8 mtc_period;
	u8 contexts;
};

/* Forgets the trace of a CPU that is not active. */
void bt_ring_wipe(unsigned int nr);

/* Returns once every CPU traces under the journal's latest version. Needs interrupts on. */
void bt_rings_note_text(void);

/* Writes a marker on this CPU if it is among @cpus, else on another of them. Likewise. */
void bt_rings_mark(const struct cpumask *cpus, const char *text);

/* The rest need interrupts off. */

/* A slice of this CPU, which must be active. @next is the task it switches to, or NULL. */
void bt_ring_slice(const struct task_struct *next, const char *marker);

/*
 * A hold keeps this CPU's ring still. It can begin anywhere, also in an NMI that struck
 * a slice or another hold, since it leaves the unit and the ring as it found them.
 */
struct bt_hold {
	bool was_on, was_in_slice, was_resuming;
};

void bt_ring_hold(struct bt_hold *hold);
void bt_ring_go_on(const struct bt_hold *hold);

/* Unless the CPU traced its way to the hold, nothing of that way is there to be trimmed. */
static inline void bt_hold_set_ending(const struct bt_hold *hold, struct bt_window *window,
				      enum bt_ending ending, u64 end_ip)
{
	window->ending = hold->was_on ? ending : BT_END_AT_FREEZE;
	window->end_ip = end_ip;
}

/*
 * Copies as much of the end of @nr's ring as fits into @size bytes at @buf, and fills in
 * @window but for its callbacks, anchor and oldest version. @nr is this CPU under @hold,
 * or @hold is NULL. It fails if the CPU has no trace, or is active and not held.
 */
bool bt_ring_copy(unsigned int nr, const struct bt_hold *hold, u8 *buf, size_t size,
		  struct bt_window *window);

#endif
