// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/cpu.h>
#include <linux/export.h>
#include <linux/irq_work.h>
#include <linux/smp.h>

#include "brtally.h"
#include "gate.h"
#include "trace/cpu.h"
#include "trace/service.h"

/* The state is the number of open brackets, or one of these. */
#define CLOSED		0
#define UNTOUCHED	(-1)	/* open, without a bracket */

bool bt_gate_starts_closed;

static atomic_t state = ATOMIC_INIT(UNTOUCHED);
static bool allowed, used;

static DEFINE_PER_CPU(struct call {
	call_single_data_t csd;
	atomic_t sent;		/* lets one sender at a time have @csd */
}, calls);

static void follow_gate(void *unused)
{
	/* Ordered before reading the state, or a later change could send no call. */
	atomic_xchg(&this_cpu_ptr(&calls)->sent, false);
	bt_service_refresh();
}

/* This runs with interrupts off, so no CPU can finish going offline. */
static void tell_all_cpus(struct irq_work *work)
{
	unsigned int nr;

	for_each_online_cpu(nr) {
		struct call *call = per_cpu_ptr(&calls, nr);

		if (!READ_ONCE(per_cpu_ptr(&bt_cpus, nr)->active) || atomic_xchg(&call->sent, true))
			continue;
		/* A module's per-CPU data gets no relocations, so this cannot be static. */
		call->csd.func = follow_gate;
		if (smp_call_function_single_async(nr, &call->csd))
			atomic_set(&call->sent, false);
	}
}

/* An NMI handler cannot send function calls. */
static struct irq_work teller = IRQ_WORK_INIT_HARD(tell_all_cpus);

bool bt_gate_is_open(void)
{
	return atomic_read(&state) != CLOSED;
}

static int move_gate(int step)
{
	unsigned long flags;
	int old, new, err = -ENODEV;

	local_irq_save(flags);
	if (READ_ONCE(allowed)) {
		old = atomic_read(&state);
		do {
			new = max(max(old, CLOSED) + step, CLOSED);
		} while (!atomic_try_cmpxchg(&state, &old, new));

		if (new == CLOSED)
			WRITE_ONCE(used, true);
		/* Of a bracket's own cost, as little as can be falls inside it. */
		if (new == CLOSED)
			bt_service_refresh();
		if (old != new && (old == CLOSED || new == CLOSED) &&
		    num_online_cpus() + in_nmi() > 1)
			irq_work_queue(&teller);
		if (new != CLOSED)
			bt_service_refresh();
		err = 0;
	}
	local_irq_restore(flags);
	return err;
}

int brtally_start(void)
{
	return move_gate(1);
}
EXPORT_SYMBOL_GPL(brtally_start);

int brtally_stop(void)
{
	return move_gate(-1);
}
EXPORT_SYMBOL_GPL(brtally_stop);

static void refresh(void *unused)
{
	bt_service_refresh();
}

void bt_gate_reset(void)
{
	atomic_set(&state, bt_gate_starts_closed ? CLOSED : UNTOUCHED);
	if (allowed) {
		WRITE_ONCE(used, used || bt_gate_starts_closed);
		on_each_cpu(refresh, NULL, true);
	}
}

void bt_gate_allow(bool allow)
{
	WRITE_ONCE(allowed, allow);
	if (allow) {
		WRITE_ONCE(used, used || bt_gate_starts_closed);
		return;
	}
	/* Each CPU takes an IPI after the call that it was in, and after those sent to it. */
	kick_all_cpus_sync();
	irq_work_sync(&teller);
	kick_all_cpus_sync();
}

bool bt_gate_was_used(void)
{
	return READ_ONCE(used);
}

void bt_gate_clear(void)
{
	WRITE_ONCE(used, allowed && !bt_gate_is_open());
}
