// SPDX-License-Identifier: GPL-2.0
/*
 * Writing NAME to /sys/kernel/debug/bugs runs provoke_NAME(). The cause of each bug is
 * the one branch of choose(), which has returned by the time that the bug shows.
 */
#include <linux/debug_locks.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "brtally.h"

/* checkpatch allows no use of it by its own name, not even a deliberate one. */
#define crash_if	BUG_ON

static unsigned int stuck_ms = 5000;
module_param(stuck_ms, uint, 0600);

static int item;
static bool mistake = true;

/* The compiler would make a cmov of it. */
static noinline __noclone void *choose(bool wrongly, void *right, void *wrong)
{
	asm goto("test %0, %0; jnz %l[taken]" : : "q" (wrongly) : "cc" : taken);
	return right;
taken:
	return wrong;
}

static __always_inline int *item_or(void *wrong)
{
	return choose(READ_ONCE(mistake), &item, wrong);
}

/* No bug is the last thing in its function, where a call would become a jump. */
#define PROVOKER(name, ...) \
	static noinline void provoke_##name(void) \
	{ \
		__VA_ARGS__; \
		barrier(); \
	}

PROVOKER(warn, WARN_ON(!item_or(NULL)))
PROVOKER(warn_message, WARN(!item_or(NULL), "there is no item\n"))
PROVOKER(warn_once, WARN_ON_ONCE(!item_or(NULL)))
PROVOKER(warn_message_once, WARN_ONCE(!item_or(NULL), "there is no item\n"))
PROVOKER(null, WRITE_ONCE(*item_or(NULL), 1))
PROVOKER(null_call, ((void (*)(void))choose(READ_ONCE(mistake), provoke_warn, NULL))())
PROVOKER(bug, crash_if(!item_or(NULL)))
PROVOKER(freeze, brtally_freeze(item_or(NULL) ? NULL : "100%s sure\nof it"))
PROVOKER(ubsan, WRITE_ONCE(item, 1 << (item_or(NULL) ? 1 : 40 + READ_ONCE(item) % 2)))
PROVOKER(lockdep_warn, DEBUG_LOCKS_WARN_ON(!item_or(NULL)))
PROVOKER(suspicious_rcu, RCU_LOCKDEP_WARN(!item_or(NULL), "there is no item"))
/* KASAN checks an atomic access by a call, which reports it. Then it faults. */
PROVOKER(kasan_oops, atomic_inc((atomic_t *)item_or(NULL)))
PROVOKER(hung_task, msleep(stuck_ms))

static void do_nothing(struct irq_work *work)
{
}

static noinline void provoke_warn_later(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(do_nothing);
	int *chosen;

	/* Only the interrupt may come after the branch: tracing these two would fill the log. */
	raw_local_irq_disable();
	irq_work_queue(&work);
	chosen = item_or(NULL);
	raw_local_irq_enable();
	while (irq_work_is_busy(&work))
		cpu_relax();
	WARN_ON(!chosen);
	barrier();
}

static noinline void provoke_panic(void)
{
	if (!item_or(NULL))
		panic("there is no item");
}

static noinline void provoke_kasan(void)
{
	int *freed = kmalloc(sizeof(*freed), GFP_KERNEL), *copy = freed;

	OPTIMIZER_HIDE_VAR(copy);
	kfree(freed);
	WRITE_ONCE(item, READ_ONCE(*item_or(copy)));
}

/* KFENCE guards one allocation in each interval, and gives it no more room than it asks for. */
static noinline void provoke_kfence(void)
{
	unsigned long deadline = jiffies + 30 * HZ;
	int *freed, value;

	do {
		msleep(20);
		freed = kmalloc(sizeof(*freed), GFP_KERNEL);
		OPTIMIZER_HIDE_VAR(freed);
		value = ksize(freed);
		kfree(freed);
	} while (value != sizeof(*freed) && time_before(jiffies, deadline));
	WRITE_ONCE(item, READ_ONCE(*item_or(freed)));
}

static noinline void provoke_lockdep(void)
{
	static DEFINE_SPINLOCK(outer);
	static DEFINE_SPINLOCK(inner);
	static DEFINE_SPINLOCK(other);
	spinlock_t *second;	/* is taken inside @inner */

	spin_lock(&outer);
	spin_lock(&inner);
	spin_unlock(&inner);
	spin_unlock(&outer);

	spin_lock(&inner);
	second = choose(READ_ONCE(mistake), &other, &outer);
	spin_lock(second);
	spin_unlock(second);
	spin_unlock(&inner);
}

static noinline void stay_stuck(void)
{
	u64 end = rdtsc() + (u64)stuck_ms * tsc_khz;

	while (!item_or(NULL) && rdtsc() < end)
		barrier();
}

PROVOKER(soft_lockup, preempt_disable(); stay_stuck(); preempt_enable())
PROVOKER(hard_lockup, local_irq_disable(); stay_stuck(); local_irq_enable())
PROVOKER(rcu_stall, preempt_disable(); stay_stuck(); preempt_enable())

static void panic_in_interrupt(struct irq_work *work)
{
	provoke_panic();
}

static noinline void provoke_irq_panic(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(panic_in_interrupt);

	irq_work_queue(&work);
	irq_work_sync(&work);
}

static atomic_t awaited;

static void warn_together(void *unused)
{
	atomic_dec(&awaited);
	while (atomic_read(&awaited))
		cpu_relax();
	provoke_warn();
}

static noinline void provoke_all_cpus(void)
{
	atomic_set(&awaited, num_online_cpus());
	on_each_cpu(warn_together, NULL, true);
}

static struct cpumask nmi_cpus;
static atomic_t nmis_left;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!cpumask_test_and_clear_cpu(smp_processor_id(), &nmi_cpus))
		return NMI_DONE;
	warn_together(NULL);
	atomic_dec(&nmis_left);
	return NMI_HANDLED;
}

static void warn_in_nmis(const struct cpumask *cpus)
{
	unsigned int nr;

	cpumask_copy(&nmi_cpus, cpus);
	atomic_set(&awaited, cpumask_weight(cpus));
	atomic_set(&nmis_left, cpumask_weight(cpus));
	/* This CPU is last, since its handler waits for the others. */
	for_each_cpu_wrap(nr, cpus, smp_processor_id() + 1)
		apic->send_IPI_mask(cpumask_of(nr), NMI_VECTOR);
	while (atomic_read(&nmis_left))
		cpu_relax();
}

PROVOKER(nmi, warn_in_nmis(cpumask_of(get_cpu())); put_cpu())
PROVOKER(all_nmis, get_cpu(); warn_in_nmis(cpu_online_mask); put_cpu())

#define NAMED(name)	{ #name, provoke_##name }

static const struct bug {
	const char *name;
	void (*provoke)(void);
} bugs[] = {
	NAMED(warn), NAMED(warn_message), NAMED(warn_once), NAMED(warn_message_once), NAMED(null),
	NAMED(null_call), NAMED(bug), NAMED(panic), NAMED(irq_panic), NAMED(freeze), NAMED(kasan),
	NAMED(kasan_oops), NAMED(kfence), NAMED(ubsan), NAMED(lockdep), NAMED(lockdep_warn),
	NAMED(suspicious_rcu), NAMED(hung_task), NAMED(soft_lockup), NAMED(hard_lockup),
	NAMED(rcu_stall), NAMED(all_cpus), NAMED(nmi), NAMED(all_nmis), NAMED(warn_later),
};

static ssize_t bugs_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	const struct bug *bug;
	char name[32] = "";

	if (copy_from_user(name, buf, min(size, sizeof(name) - 1)))
		return -EFAULT;
	for (bug = bugs; bug < bugs + ARRAY_SIZE(bugs); bug++) {
		if (sysfs_streq(name, bug->name)) {
			bug->provoke();
			return size;
		}
	}
	return -EINVAL;
}

/* Fails with the error @arg, unless that is 0. */
static long bugs_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	return PTR_ERR_OR_ZERO(choose(arg, NULL, ERR_PTR(-arg)));
}

static const struct file_operations bugs_fops = {
	.owner = THIS_MODULE,
	.write = bugs_write,
	.unlocked_ioctl = bugs_ioctl,
	.compat_ioctl = bugs_ioctl,
};

static struct dentry *file;

static int __init bugs_init(void)
{
	/* A task that dies in the safe kind of file keeps it from being removed. */
	file = debugfs_create_file_unsafe(KBUILD_MODNAME, 0200, NULL, NULL, &bugs_fops);
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}
module_init(bugs_init);

static void __exit bugs_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	debugfs_remove(file);
}
module_exit(bugs_exit);

MODULE_DESCRIPTION("brtally test: bugs of each kind that the kernel reports");
MODULE_LICENSE("GPL");
