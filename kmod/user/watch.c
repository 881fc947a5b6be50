// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <asm/syscall.h>
#include <asm/unistd_32_ia32.h>

#include "error_log.h"
#include "hook/function.h"
#include "hook/tracepoint.h"
#include "names.h"
#include "scope/tasks.h"
#include "space.h"
#include "trace/service.h"
#include "watch.h"

/* Handlers look at this under RCU, so that bt_user_end() can wait for them. */
static bool watching;

static void map_whole(struct vm_area_struct *vma)
{
	rcu_read_lock();
	if (READ_ONCE(watching))
		bt_space_map(vma, vma->vm_start, vma->vm_start, vma->vm_end - vma->vm_start);
	rcu_read_unlock();
}

/* perf_event_mmap(vma): after mmap() and mprotect(), before any page of it can fault in. */
static void on_mmap(struct pt_regs *regs)
{
	map_whole((void *)bt_hook_arg(regs, 0));
}

/* copy_vma(&vma, addr, len, pgoff): mremap() moves a mapping. */
static void on_mremap(struct pt_regs *regs)
{
	struct vm_area_struct *vma = *(struct vm_area_struct **)bt_hook_arg(regs, 0);
	u64 from = vma->vm_start + ((bt_hook_arg(regs, 3) - vma->vm_pgoff) << PAGE_SHIFT);

	rcu_read_lock();
	if (READ_ONCE(watching))
		bt_space_map(vma, from, bt_hook_arg(regs, 1), bt_hook_arg(regs, 2));
	rcu_read_unlock();
}

/* vm_stat_account(mm, flags, pages): all that shows when mremap() grows a mapping in place. */
static void on_growth(struct pt_regs *regs)
{
	struct mm_struct *mm = (void *)bt_hook_arg(regs, 0);
	struct pt_regs *call = task_pt_regs(current);
	struct vm_area_struct *vma;
	unsigned long args[6];

	if (!(bt_hook_arg(regs, 1) & VM_EXEC) || (long)bt_hook_arg(regs, 2) <= 0 ||
	    mm != current->mm)
		return;
	if (syscall_get_nr(current, call) != (in_ia32_syscall() ? __NR_ia32_mremap : __NR_mremap))
		return;
	syscall_get_arguments(current, call, args);
	vma = vma_lookup(mm, untagged_addr(args[0]));
	if (vma)
		map_whole(vma);
}

/* __anon_vma_prepare(vma): before its first private page, also for a debugger or a uprobe. */
static void on_first_write(struct pt_regs *regs)
{
	rcu_read_lock();
	if (READ_ONCE(watching))
		bt_space_will_write((void *)bt_hook_arg(regs, 0));
	rcu_read_unlock();
}

/* exit_mmap(mm): at exit or exec. */
static void on_exit(struct pt_regs *regs)
{
	rcu_read_lock();
	if (READ_ONCE(watching))
		bt_space_destroy((void *)bt_hook_arg(regs, 0));
	rcu_read_unlock();
}

/* No task has run user code in @mm yet, so hardly anything else can hold its lock. */
static void adopt_new(struct mm_struct *mm)
{
	rcu_read_lock();
	if (READ_ONCE(watching) && bt_tasks_follows(current) && mmap_read_trylock(mm)) {
		bt_space_create(mm);
		mmap_read_unlock(mm);
	}
	rcu_read_unlock();
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (child->mm && child->mm != parent->mm)
		adopt_new(child->mm);
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	adopt_new(task->mm);
	local_irq_disable();
	bt_service_exec();
	local_irq_enable();
}

static struct bt_hook hooks[] = {
	{ "perf_event_mmap", on_mmap, true },
	{ "copy_vma", on_mremap, true },
	{ "vm_stat_account", on_growth, true },
	{ "__anon_vma_prepare", on_first_write, true },
	{ "exit_mmap", on_exit, true },
};

static struct bt_hook_set hook_set = BT_HOOK_SET(hooks);

static struct bt_probe probes[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
};

int bt_user_prepare(void)
{
	const char *missing;
	int err;

	if (bt_user_names_init())
		return bt_error(-ENOMEM, "privilege: no memory for the names of user code");
	err = bt_tasks_watch("privilege") ?:
	      bt_probes_attach(probes, ARRAY_SIZE(probes), "privilege");
	if (err)
		return err;
	bt_hook_set_attach(&hook_set);
	missing = bt_hook_set_missing(&hook_set);
	if (missing)
		return bt_error(-ENOENT,
				"privilege: cannot watch %s(); are ftrace and kprobes enabled?",
				missing);
	return 0;
}

void bt_user_exit(void)
{
	bt_hook_set_detach(&hook_set);
	bt_probes_detach(probes, ARRAY_SIZE(probes));
	bt_user_names_exit();
}

/* Puts each followed process's mm in @mms, with a user. One that is left out is unreadable. */
static void collect(struct xarray *mms)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		struct mm_struct *mm;

		/* A thread may have outlived its leader. */
		task_lock(thread);
		mm = thread->flags & PF_KTHREAD ? NULL : thread->mm;
		if (mm && bt_tasks_follows(thread) &&
		    !xa_insert(mms, (unsigned long)mm / sizeof(*mm), mm, GFP_ATOMIC))
			mmget(mm);
		task_unlock(thread);
	}
	rcu_read_unlock();
}

static void adopt_all(struct work_struct *unused)
{
	struct mm_struct *mm;
	unsigned long index;
	struct xarray mms;

	xa_init(&mms);
	collect(&mms);
	xa_for_each(&mms, index, mm) {
		/* For writing, since page faults can make a mapping private. */
		if (!mmap_write_lock_killable(mm)) {
			bt_space_create(mm);
			mmap_write_unlock(mm);
		}
		mmput(mm);
		cond_resched();
	}
	xa_destroy(&mms);
}

void bt_user_begin(void)
{
	static DECLARE_WORK(adoption, adopt_all);

	/* A child whose fork has missed this is in the list of tasks by now. */
	smp_store_mb(watching, true);
	if (current->fs) {
		adopt_all(NULL);
		return;
	}
	/* A task that closes a setting's file as it exits has no root left to name paths from. */
	schedule_work(&adoption);
	flush_work(&adoption);
}

void bt_user_end(void)
{
	if (!watching)
		return;
	WRITE_ONCE(watching, false);
	synchronize_rcu_expedited();
	bt_spaces_destroy();
}
