// SPDX-License-Identifier: GPL-2.0
/* Writing a count to a parameter calls a function that often, in the way that the name says. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/sync_core.h>

#include "brtally.h"

static unsigned int remaining;
static struct task_struct *waiter;
static DECLARE_COMPLETION(done);

static noinline void scoped_work(void)
{
	asm volatile("nop");
}

static noinline void scoped_inside(void)
{
	asm volatile("nop; nop");
}

static noinline void scoped_outside(void)
{
	asm volatile("nop; nop; nop");
}

/* A fault and a serializing IRET come first. Neither may change the context. */
static void work_the_hard_way(void)
{
	char byte;

	copy_from_kernel_nofault(&byte, (void *)(MODULES_END - PAGE_SIZE), 1);
	iret_to_self();
	scoped_work();
}

static int bracket(void)
{
	int err;

	scoped_outside();
	err = brtally_start();
	scoped_inside();
	err = brtally_stop() ?: err;
	scoped_outside();
	return err;
}

static int from_task(unsigned int count)
{
	while (count--)
		work_the_hard_way();
	return 0;
}

static void tick(struct timer_list *timer)
{
	/* As ksoftirqd's work it would be a task's. */
	if (current == waiter) {
		work_the_hard_way();
		remaining--;
	}
	if (remaining)
		mod_timer(timer, jiffies);
	else
		complete(&done);
}

static int from_timer_list(unsigned int count)
{
	static struct timer_list timer;

	timer_setup(&timer, tick, TIMER_PINNED);
	remaining = count;
	waiter = current;
	mod_timer(&timer, jiffies);
	/* Busy, so that no softirq runs from a task's own local_bh_enable(). */
	while (!try_wait_for_completion(&done))
		cond_resched();
	return 0;
}

static void (*payload)(void);

static void run_payload(struct irq_work *work)
{
	payload();
}

static int in_interrupts(void (*function)(void), unsigned int count)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(run_payload);

	for (payload = function; count; count--) {
		irq_work_queue(&work);
		irq_work_sync(&work);
	}
	return 0;
}

static int nmi_handler(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(remaining) != smp_processor_id() + 1)
		return NMI_DONE;
	payload();
	WRITE_ONCE(remaining, 0);
	return NMI_HANDLED;
}

/* A PMI may have run the payload while our own NMI was on its way. */
static int claim_late_nmi(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

static int in_nmis(void (*function)(void), unsigned int count)
{
	remaining = 0;
	register_nmi_handler(NMI_LOCAL, nmi_handler, 0, KBUILD_MODNAME);
	register_nmi_handler(NMI_UNKNOWN, claim_late_nmi, 0, KBUILD_MODNAME);
	for (payload = function; count; count--) {
		local_irq_disable();
		WRITE_ONCE(remaining, smp_processor_id() + 1);
		apic->send_IPI(smp_processor_id(), NMI_VECTOR);
		while (READ_ONCE(remaining))
			cpu_relax();
		local_irq_enable();
	}
	unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return 0;
}

static int from_nmi(unsigned int count)
{
	return in_nmis(scoped_work, count);
}

static int from_irq(unsigned int count)
{
	return in_interrupts(work_the_hard_way, count);
}

static void bracket_quietly(void)
{
	bracket();
}

static int gate_in_task(unsigned int count)
{
	int err = 0;

	while (count-- && !err)
		err = bracket();
	return err;
}

static int gate_in_irq(unsigned int count)
{
	return in_interrupts(bracket_quietly, count);
}

static void bracket_in_tasklet(struct tasklet_struct *tasklet)
{
	bracket();
}

static int gate_in_softirq(unsigned int count)
{
	static DECLARE_TASKLET(tasklet, bracket_in_tasklet);

	while (count--) {
		tasklet_schedule(&tasklet);
		tasklet_kill(&tasklet);
	}
	return 0;
}

static int gate_in_nmi(unsigned int count)
{
	return in_nmis(bracket_quietly, count);
}

/* An inner bracket must not end the outer one, which goes on over a sleep and on each CPU. */
static int gate_nested(unsigned int count)
{
	unsigned int cpu;

	brtally_start();
	for_each_online_cpu(cpu) {
		set_cpus_allowed_ptr(current, cpumask_of(cpu));
		brtally_start();
		brtally_stop();
		msleep(20);
		for (remaining = count; remaining; remaining--)
			scoped_inside();
	}
	set_cpus_allowed_ptr(current, cpu_possible_mask);
	return brtally_stop();
}

static int run(const char *text, const struct kernel_param *param)
{
	int (*action)(unsigned int) = param->arg;
	unsigned int count;

	return kstrtouint(text, 0, &count) ?: action(count);
}

module_param_call(from_task, run, NULL, from_task, 0200);
module_param_call(from_timer_list, run, NULL, from_timer_list, 0200);
module_param_call(from_irq, run, NULL, from_irq, 0200);
module_param_call(from_nmi, run, NULL, from_nmi, 0200);
module_param_call(gate_in_task, run, NULL, gate_in_task, 0200);
module_param_call(gate_in_irq, run, NULL, gate_in_irq, 0200);
module_param_call(gate_in_softirq, run, NULL, gate_in_softirq, 0200);
module_param_call(gate_in_nmi, run, NULL, gate_in_nmi, 0200);
module_param_call(gate_nested, run, NULL, gate_nested, 0200);

MODULE_DESCRIPTION("brtally test: known calls from each context, and brackets");
MODULE_LICENSE("GPL");
