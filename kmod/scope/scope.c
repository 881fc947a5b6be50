// SPDX-License-Identifier: GPL-2.0
#include <linux/cpufeature.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "context.h"
#include "error_log.h"
#include "filter.h"
#include "flight/flight.h"
#include "gate.h"
#include "hw/caps.h"
#include "ring/raw.h"
#include "scope.h"
#include "tasks.h"
#include "text/code.h"
#include "trace/counts.h"
#include "trace/session.h"
#include "user/space.h"
#include "user/watch.h"

/* perf's default too: an MTC every 8 ticks of the crystal. */
#define USUAL_MTC_PERIOD	3

/* Of a list of code, in the comment that tells the scope. */
#define MAX_WORDS_SHOWN		32

const char *const bt_context_names[] = {
	[BT_TASK] = "task", [BT_IRQ] = "irq", [BT_BOTH] = "task irq",
};

const char *const bt_privilege_names[] = {
	[BT_KERNEL] = "kernel", [BT_USER] = "user", [BT_BOTH] = "both",
};

struct bt_scope bt_scope;
struct bt_plan bt_plan;

static const struct bt_scope everything = { .contexts = BT_BOTH, .privilege = BT_KERNEL };
static bool bypassed;

static u8 nearest_period(enum bt_cap periods, unsigned int wanted)
{
	u32 allowed = bt_cap(periods) ?: BIT(0);

	return allowed >> wanted ? wanted + __ffs(allowed >> wanted) : __fls(allowed);
}

void __init bt_scope_init(void)
{
	bt_scope = everything;
	bt_scope.packets.mtc_period = nearest_period(BT_CAP_MTC_PERIODS, USUAL_MTC_PERIOD);
	bt_scope.packets.cyc_threshold = nearest_period(BT_CAP_CYCLE_THRESHOLDS, 0);
	bt_scope.packets.psb_period = nearest_period(BT_CAP_PSB_PERIODS, 0);
	bt_filter_init();
}

void bt_scope_exit(void)
{
	bt_user_exit();
	bt_tasks_exit();
	bt_filter_exit();
	if (bt_scope.cr3.mm)
		mmdrop(bt_scope.cr3.mm);
}

static const char *conflict_in(const struct bt_scope *scope)
{
	if (scope->contexts == BT_IRQ && scope->privilege == BT_USER)
		return "interrupts run no user code";
	if (!scope->cr3.pid)
		return NULL;
	if (scope->contexts != BT_BOTH)
		return "the CR3 filter can hide an interrupt's start, so it needs both contexts";
	if (scope->privilege == BT_BOTH && boot_cpu_has(X86_FEATURE_PTI))
		return "under PTI the CR3 filter matches user or kernel code, never both";
	return NULL;
}

int bt_scope_set(const struct bt_scope *scope, const char *file)
{
	const char *conflict = conflict_in(scope);
	int err;

	if (conflict)
		return bt_error(-EINVAL, "%s: %s", file, conflict);
	if (!memcmp(scope, &bt_scope, sizeof(*scope)))
		return 0;
	if (scope->contexts != BT_BOTH) {
		err = bt_context_prepare();
		if (err)
			return err;
	}
	if (scope->privilege & ~bt_scope.privilege & BT_USER) {
		err = bt_user_prepare();
		if (err)
			return err;
	}
	bt_session_begin_change();
	bt_scope = *scope;
	bt_session_end_change();
	return 0;
}

static struct mm_struct *grab_mm(pid_t nr)
{
	struct task_struct *task = bt_tasks_get(nr);
	struct mm_struct *mm = task ? get_task_mm(task) : NULL;

	if (task)
		put_task_struct(task);
	if (mm) {
		mmgrab(mm);
		mmput(mm);
	}
	return mm;
}

int bt_scope_set_cr3(pid_t pid)
{
	struct mm_struct *unused = bt_scope.cr3.mm;
	struct bt_scope scope = bt_scope;
	int err;

	if (pid && !bt_cap(BT_CAP_CR3_FILTERING))
		return bt_error(-EINVAL, "cr3_filter: this CPU does not take %d; it takes 0", pid);
	scope.cr3.pid = pid;
	scope.cr3.mm = pid ? grab_mm(pid) : NULL;
	if (pid && !scope.cr3.mm)
		return bt_error(-ESRCH, "cr3_filter: no process with user memory has PID %d", pid);
	err = bt_scope_set(&scope, "cr3_filter");
	if (err)
		unused = scope.cr3.mm;
	if (unused)
		mmdrop(unused);
	return err;
}

bool bt_scope_is_narrow(void)
{
	return bt_scope.contexts != BT_BOTH || bt_scope.privilege == BT_USER || bt_scope.cr3.pid ||
	       bt_tasks_are_chosen() || !bt_gate_is_open() || bt_filter_is_set(BT_LIST_FILTER) ||
	       bt_filter_is_set(BT_LIST_TRACE_STOP);
}

void bt_scope_bypass(bool bypass)
{
	bypassed = bypass;
}

static void keep(void *ctx, const struct bt_record *kept)
{
	struct bt_record record = *kept;

	if (!record.space || bt_space_name_record(&record))
		bt_counts_add(ctx, &record);
}

static void count(void *ctx, const struct bt_record *counted)
{
	struct bt_record record = *counted;

	if (!(bt_plan.contexts & (record.kind & BT_IN_IRQ ? BT_IRQ : BT_TASK)))
		return;
	record.kind &= ~BT_IN_IRQ;
	if (bt_plan.filtered)
		bt_filter_apply(&record, keep, ctx);
	else
		keep(ctx, &record);
}

static u64 cr3_of(const struct bt_scope *scope)
{
	/* PTI keeps the table for user mode in the page after the kernel's. */
	bool user_half = scope->privilege == BT_USER && boot_cpu_has(X86_FEATURE_PTI);

	return scope->cr3.mm ? __pa(scope->cr3.mm->pgd) + user_half * PAGE_SIZE : 0;
}

void bt_scope_begin(void)
{
	const struct bt_scope *scope = bypassed ? &everything : &bt_scope;

	bt_plan = (struct bt_plan){
		.program = {
			.kernel = scope->privilege & BT_KERNEL,
			.user = scope->privilege & BT_USER,
			.packets = bt_scope.packets,
			.cr3 = cr3_of(scope),
		},
		.decoder = {
			.read_code = bt_code_read,
			.count = count,
			.no_ret_compression = !bt_scope.packets.ret_compression,
			.cr3_filter = scope->cr3.mm,
		},
		.contexts = scope->contexts,
		.by_task = !bypassed && bt_tasks_are_chosen(),
		.is_trial = bypassed,
	};
	if (bt_flight_mode()) {
		bt_plan.program.packets.tsc = true;
		bt_plan.program.packets.mtc = bt_cap(BT_CAP_MTC);
	}
	if (scope->contexts != BT_BOTH && bt_plan.program.kernel)
		bt_plan.decoder.role = bt_context_role;
	if (!bypassed)
		bt_filter_plan(&bt_plan);
	if (bt_plan.program.user) {
		bt_plan.decoder.read_user_code = bt_space_read;
		bt_user_begin();
	}
	bt_raw_begin(&bt_plan);
}

void bt_scope_end(void)
{
	bt_user_end();
}

void bt_scope_show(struct seq_file *m)
{
	const struct cpumask *cpus = bt_session_cpus();

	seq_puts(m, "# scope: tasks ");
	bt_tasks_show(m, ' ');
	if (cpumask_equal(cpus, cpu_possible_mask))
		seq_puts(m, ", cpus all");
	else
		seq_printf(m, ", cpus %*pbl", cpumask_pr_args(cpus));
	seq_puts(m, ", filter ");
	bt_filter_show(m, BT_LIST_FILTER, ' ', MAX_WORDS_SHOWN);
	seq_printf(m, ", contexts %s, privilege %s", bt_context_names[bt_scope.contexts],
		   bt_privilege_names[bt_scope.privilege]);
	if (bt_scope.cr3.pid)
		seq_printf(m, ", cr3_filter %d", bt_scope.cr3.pid);
	if (bt_filter_is_set(BT_LIST_TRACE_STOP)) {
		seq_puts(m, ", trace_stop ");
		bt_filter_show(m, BT_LIST_TRACE_STOP, ' ', MAX_WORDS_SHOWN);
	}
	if (bt_gate_was_used())
		seq_puts(m, ", gated");
	seq_putc(m, '\n');
}
