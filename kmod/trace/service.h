/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What makes slices run. A PMI, the poll timer or a drain queues an irq_work,
 * which looks at the ring. The fuller that is, the more the decoder comes before
 * the traced work: it runs in a thread, then in a tasklet, then in the irq_work.
 */
#ifndef BRTALLY_TRACE_SERVICE_H
#define BRTALLY_TRACE_SERVICE_H

#include <linux/bits.h>
#include <linux/cpumask.h>
#include <linux/sched.h>

/* Returns 0 or an errno. Must not be called under cpus_read_lock(). */
int bt_service_init(void);
void bt_service_exit(void);

/* These three need the online CPUs to stay as they are. */

void bt_service_start(const struct cpumask *cpus);

/* Stops tracing on @cpus and hands in all their counts. Sleeps. */
void bt_service_stop(const struct cpumask *cpus);

/* Call after changing bt_options. */
void bt_service_apply_options(void);

#define BT_DRAIN_FLUSH		BIT(0)	/* hand in the counts too */
#define BT_DRAIN_MAY_SLEEP	BIT(1)

/*
 * Returns once every CPU has serialized its instruction stream, and decoded all
 * that it ran before the call. Needs interrupts on, and no lock.
 */
void bt_service_drain(unsigned int flags);

/* This CPU is about to switch tasks, if bt_tasks_watch() was called. Wakes nothing. */
void bt_service_switch(const struct task_struct *prev, const struct task_struct *next);

/* The current task has a new space. Needs interrupts off. */
void bt_service_exec(void);

/* Makes this CPU follow the gate. Needs interrupts off; safe in NMI context. */
void bt_service_refresh(void);

/* A ToPA PMI on this CPU, already acknowledged. NMI context. */
void bt_service_pmi(void);

#endif
