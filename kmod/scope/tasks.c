// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/pid.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "error_log.h"
#include "hook/tracepoint.h"
#include "tasks.h"
#include "trace/service.h"
#include "trace/session.h"

#define NR_PIDS		(PID_MAX_LIMIT + 1)

struct selection {
	/* As the user wrote them. */
	DECLARE_BITMAP(chosen, NR_PIDS);
	/* By thread group. Each fork sets or clears its child's bit, so PIDs may be reused. */
	DECLARE_BITMAP(followed, NR_PIDS);
};

/* NULL if every task is followed. */
static struct selection __rcu *selection;

static struct selection *selection_locked(void)
{
	return rcu_dereference_protected(selection, lockdep_is_held(&bt_session_mutex));
}

bool bt_tasks_follows(const struct task_struct *task)
{
	const struct selection *now;
	bool follows;

	rcu_read_lock();
	now = rcu_dereference(selection);
	follows = !now || test_bit(task->tgid, now->followed);
	rcu_read_unlock();
	return follows;
}

/* The child has not run yet. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	struct selection *now;

	rcu_read_lock();
	now = rcu_dereference(selection);
	if (now && child->tgid != parent->tgid)
		assign_bit(child->tgid, now->followed, test_bit(parent->tgid, now->followed));
	rcu_read_unlock();
}

/* This runs under the lock of the run queue. */
static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	bt_service_switch(prev, next);
}

static struct bt_probe probes[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_switch", on_switch },
};

int bt_tasks_watch(const char *file)
{
	return bt_probes_attach(probes, ARRAY_SIZE(probes), file);
}

void bt_tasks_exit(void)
{
	bt_probes_detach(probes, ARRAY_SIZE(probes));
	kvfree(rcu_access_pointer(selection));
}

bool bt_tasks_are_chosen(void)
{
	return selection_locked();
}

struct task_struct *bt_tasks_get(pid_t nr)
{
	struct pid *pid = find_get_pid(nr);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

	put_pid(pid);
	return task;
}

static int choose(struct selection *new, pid_t pid)
{
	struct task_struct *task = bt_tasks_get(pid);

	if (!task)
		return bt_error(-ESRCH, "pid: no task has PID %d", pid);
	__set_bit(pid, new->chosen);
	__set_bit(task->tgid, new->followed);
	put_task_struct(task);
	return 0;
}

/* Forks go on meanwhile, so bits are added in place. */
static void merge(struct selection *into, const struct selection *from)
{
	unsigned int pid;

	bitmap_or(into->chosen, into->chosen, from->chosen, NR_PIDS);
	for_each_set_bit(pid, from->followed, NR_PIDS)
		set_bit(pid, into->followed);
}

int bt_tasks_set(const pid_t *pids, size_t nr, bool append)
{
	struct selection *old = selection_locked(), *new = NULL;
	int err = 0;

	if (!nr && (append || !old))
		return 0;
	if (nr) {
		new = kvzalloc(sizeof(*new), GFP_KERNEL);
		if (!new)
			return bt_error(-ENOMEM, "pid: no memory for the list");
		while (nr-- && !err)
			err = choose(new, *pids++);
		err = err ?: bt_tasks_watch("pid");
	}
	if (!err) {
		bt_session_begin_change();
		if (append && old)
			merge(old, new);
		else
			new = rcu_replace_pointer(selection, new, true);
		bt_session_end_change();
		synchronize_rcu();
	}
	kvfree(new);
	return err;
}

void bt_tasks_show(struct seq_file *m, char separator)
{
	const struct selection *now = selection_locked();
	unsigned int pid;
	bool first = true;

	if (!now) {
		seq_puts(m, "all");
		return;
	}
	for_each_set_bit(pid, now->chosen, NR_PIDS) {
		if (!first)
			seq_putc(m, separator);
		seq_printf(m, "%u", pid);
		first = false;
	}
}
