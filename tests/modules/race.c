// SPDX-License-Identifier: GPL-2.0
/*
 * A write to /sys/kernel/debug/race starts a request, which races with its own deadline.
 * About one in ten loses, and then leaks its slot. That shows only later, and elsewhere.
 * A read waits for the end of the request, and fails if the slot leaked.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#define AUDIT_JIFFIES	16

static unsigned int seed;
module_param(seed, uint, 0400);

static bool warns = true, logs;
module_param(warns, bool, 0600);
module_param(logs, bool, 0600);

static struct workqueue_struct *queue;
static struct rnd_state luck;
static bool expired;
static int slots;

static noinline void release_slot(void)
{
	WRITE_ONCE(slots, slots - 1);
}

/* Harmless differences from run to run. */
static noinline void do_chores(void)
{
	u32 chores = prandom_u32_state(&luck);

	if (chores & 1)
		kfree(kzalloc(chores >> 20, GFP_KERNEL));
	if (!(chores & 0xe))
		synchronize_rcu_expedited();
}

static void race_complete(struct work_struct *work)
{
	do_chores();
	/* The bug: this way keeps the slot. */
	if (READ_ONCE(expired))
		return;
	release_slot();
}

static DECLARE_DELAYED_WORK(completion, race_complete);

static void race_expire(struct work_struct *work)
{
	WRITE_ONCE(expired, true);
}

static DECLARE_DELAYED_WORK(deadline, race_expire);

static void race_audit(struct work_struct *work)
{
	if (READ_ONCE(warns))
		WARN_ON_ONCE(READ_ONCE(slots));
	if (READ_ONCE(logs) && READ_ONCE(slots))
		pr_err("race: a slot is lost\n");
}

static DECLARE_DELAYED_WORK(audit, race_audit);

static ssize_t race_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	u32 work_jiffies, deadline_jiffies;

	flush_delayed_work(&completion);
	flush_delayed_work(&deadline);
	flush_delayed_work(&audit);
	work_jiffies = 1 + 2 * (prandom_u32_state(&luck) % 5);
	deadline_jiffies = 6 + 2 * (prandom_u32_state(&luck) % 5);
	expired = false;
	slots = 1;
	queue_delayed_work(queue, &completion, work_jiffies);
	queue_delayed_work(queue, &deadline, deadline_jiffies);
	queue_delayed_work(queue, &audit, AUDIT_JIFFIES);
	return size;
}

static ssize_t race_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	schedule_timeout_uninterruptible(AUDIT_JIFFIES);
	flush_delayed_work(&audit);
	return READ_ONCE(slots) ? -EIO : 0;
}

static const struct file_operations race_fops = {
	.owner = THIS_MODULE,
	.read = race_read,
	.write = race_write,
};

static struct dentry *file;

static int __init race_init(void)
{
	queue = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	if (!queue)
		return -ENOMEM;
	prandom_seed_state(&luck, seed);
	file = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL, &race_fops);
	return 0;
}
module_init(race_init);

static void __exit race_exit(void)
{
	debugfs_remove(file);
	cancel_delayed_work_sync(&completion);
	cancel_delayed_work_sync(&deadline);
	cancel_delayed_work_sync(&audit);
	destroy_workqueue(queue);
}
module_exit(race_exit);

MODULE_DESCRIPTION("brtally test: a race in a work item");
MODULE_LICENSE("GPL");
