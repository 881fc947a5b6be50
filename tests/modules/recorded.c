// SPDX-License-Identifier: GPL-2.0
/* Work for the flight recorder. Writing one of the names at the end to `run` runs it on `cpu`. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/jump_label.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timer.h>
#include <linux/workqueue.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "brtally.h"

/* Longer than the trace's clock takes to tick. */
#define STEP_US		50

static unsigned int cpu;
module_param(cpu, uint, 0600);

static DEFINE_STATIC_KEY_FALSE(key);
static unsigned long calls;

static noinline void with_key(void)
{
	WRITE_ONCE(calls, calls + 1);
}

static noinline void without_key(void)
{
	WRITE_ONCE(calls, calls + 2);
}

static noinline void test_key(void)
{
	if (static_branch_unlikely(&key))
		with_key();
	else
		without_key();
}

static long set_key(void *on)
{
	if (on)
		static_branch_enable(&key);
	else
		static_branch_disable(&key);
	return 0;
}

/* CPU 0 does the patching, since the wait for other CPUs can take any amount of trace. */
static void flip(void)
{
	test_key();
	work_on_cpu(0, set_key, &key);
	test_key();
	test_key();
	work_on_cpu(0, set_key, NULL);
	test_key();
	test_key();
}

static bool flipping;

static void keep_flipping(struct work_struct *work)
{
	unsigned int i;

	for (i = 0; i < 10; i++)
		flip();
	WRITE_ONCE(flipping, false);
}

/* This CPU runs the key's site while CPU 0 patches it. */
static void churn(void)
{
	static DECLARE_WORK(work, keep_flipping);

	flipping = true;
	schedule_work_on(0, &work);
	while (READ_ONCE(flipping)) {
		test_key();
		udelay(STEP_US / 10);
	}
	flush_work(&work);
}

/* About a megabyte of trace, in a pattern that no lap of a ring repeats. */
static void fill(void)
{
	static u32 seed = 1;
	unsigned int i;

	for (i = 0; i < 100000; i++) {
		void (*pointer)(void) = test_key;

		seed = seed * 1664525 + 1013904223;
		OPTIMIZER_HIDE_VAR(pointer);
		if (seed >> 29)
			pointer();
		if (!(i % 1024))
			cond_resched();
	}
}

static noinline void stamped(void)
{
	WRITE_ONCE(calls, calls + 3);
}

/* Calls that leave their target in the trace, with pauses that do not fold into a loop. */
static void stamp(void)
{
	unsigned int i;

	for (i = 1; i <= 8; i++) {
		void (*pointer)(void) = stamped;

		OPTIMIZER_HIDE_VAR(pointer);
		pointer();
		udelay(i * STEP_US);
		usleep_range(i * STEP_US, 2 * i * STEP_US);
	}
}

static noinline void freeze(void)
{
	brtally_freeze("asked to");
}

static char *probed = "";
module_param(probed, charp, 0600);
static atomic_t probe_armed;

static int on_probe(struct kprobe *probe, struct pt_regs *regs)
{
	if (atomic_xchg(&probe_armed, false))
		freeze();
	return 0;
}

static long switch_tasks(void *unused)
{
	atomic_set(&probe_armed, true);
	msleep(20);
	return 0;
}

/* Freezes from within the function that is `probed`, which a task switch on CPU 1 must reach. */
static long probe_and_switch(void *unused)
{
	struct kprobe probe = { .symbol_name = strim(probed), .pre_handler = on_probe };

	if (register_kprobe(&probe))
		return 0;
	work_on_cpu(1, switch_tasks, NULL);
	unregister_kprobe(&probe);
	return 0;
}

static void interrupt(void)
{
	work_on_cpu(0, probe_and_switch, NULL);
}

static enum { HEARING, GOING_DEAF, DEAF } hearing;

static int stay_in_nmi(unsigned int type, struct pt_regs *regs)
{
	if (smp_processor_id() != 1 || READ_ONCE(hearing) != GOING_DEAF)
		return NMI_DONE;
	WRITE_ONCE(hearing, DEAF);
	while (READ_ONCE(hearing) == DEAF)
		cpu_relax();
	return NMI_HANDLED;
}

/* Freezes while CPU 1 can take no NMI. */
static void deafen(void)
{
	if (register_nmi_handler(NMI_LOCAL, stay_in_nmi, 0, KBUILD_MODNAME))
		return;
	local_irq_disable();
	WRITE_ONCE(hearing, GOING_DEAF);
	apic->send_IPI(1, NMI_VECTOR);
	while (READ_ONCE(hearing) != DEAF)
		udelay(STEP_US);
	freeze();
	WRITE_ONCE(hearing, HEARING);
	local_irq_enable();
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

/* A timer on CPU 1 checks an object, a work item on CPU 0 frees it, and the timer uses it. */
static long *object;
static enum { IDLE, CHECKED, FREED } step;
static DECLARE_COMPLETION(race_over);

static void go_to_step(int next)
{
	udelay(STEP_US);
	WRITE_ONCE(step, next);
}

static void await_step(int wanted)
{
	while (READ_ONCE(step) != wanted)
		udelay(STEP_US);
	udelay(STEP_US);
}

static noinline long *race_check(void)
{
	return READ_ONCE(object);
}

static noinline void race_free(void)
{
	kfree(xchg(&object, NULL));
}

/* Unchecked, or KASAN would be the trigger. */
static noinline void race_use(const long *stale)
{
	WRITE_ONCE(calls, READ_ONCE_NOCHECK(*stale));
}

static void race_timer(struct timer_list *timer)
{
	long *seen = race_check();

	go_to_step(CHECKED);
	await_step(FREED);
	race_use(seen);
	freeze();
	complete(&race_over);
}

static void race_work(struct work_struct *work)
{
	static DEFINE_TIMER(timer, race_timer);

	timer.expires = jiffies;
	add_timer_on(&timer, 1);
	await_step(CHECKED);
	race_free();
	go_to_step(FREED);
	wait_for_completion(&race_over);
	timer_delete_sync(&timer);
}

static void race(void)
{
	static DECLARE_WORK(work, race_work);

	step = IDLE;
	object = kzalloc(sizeof(*object), GFP_KERNEL);
	if (object && schedule_work_on(0, &work))
		flush_work(&work);
}

static const struct action {
	const char *name;
	void (*function)(void);
} actions[] = {
	{ "flip", flip }, { "churn", churn }, { "fill", fill }, { "stamp", stamp },
	{ "freeze", freeze }, { "interrupt", interrupt }, { "deafen", deafen }, { "race", race },
};

static long call(void *action)
{
	((const struct action *)action)->function();
	return 0;
}

static int run(const char *name, const struct kernel_param *param)
{
	const struct action *action;

	for (action = actions; action < actions + ARRAY_SIZE(actions); action++)
		if (sysfs_streq(name, action->name))
			return work_on_cpu(cpu, call, (void *)action);
	return -EINVAL;
}

module_param_call(run, run, NULL, NULL, 0200);

MODULE_DESCRIPTION("brtally test: work for the flight recorder");
MODULE_LICENSE("GPL");
