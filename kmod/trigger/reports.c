// SPDX-License-Identifier: GPL-2.0
#include <linux/bug.h>
#include <linux/debug_locks.h>
#include <linux/printk.h>
#include <linux/static_call.h>
#include <linux/string.h>

#include "bug.h"
#include "error_log.h"
#include "fire.h"
#include "hook/function.h"
#include "reports.h"
#include "stack.h"

static struct bug_entry *find_no_bug(unsigned long addr)
{
	return NULL;
}

/* Only find_bug() tells a WARN from a BUG in time. It may lack the ENDBR for an indirect call. */
DEFINE_STATIC_CALL(bt_find_bug, find_no_bug);

static bool is_warning(const struct bug_entry *bug)
{
#ifdef CONFIG_GENERIC_BUG
	return is_warning_bug(bug);
#else
	return false;
#endif
}

/* __warn_printk(format, ...): a WARN prints its message, and then traps. */
static void on_warn_message(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_WARN, "WARNING", BT_BY_CALL, regs);
}

/* The first line of a BUG, or of a WARN with no message. A repeated WARN_ON_ONCE has none. */
static void on_cut_here(struct pt_regs *regs)
{
	const struct bug_entry *bug;
	unsigned long flags;

	if (!bt_fire_begin(&flags))
		return;
	bug = static_call(bt_find_bug)(bt_stack_interrupted(regs).ip);
	bt_fire_end(flags);
	if (bug && is_warning(bug))
		bt_bug_report(BT_REPORT_WARN, "WARNING", BT_BY_TRAP, regs);
	else if (bug)
		bt_bug_report(BT_REPORT_OOPS, "BUG", BT_BY_TRAP, regs);
}

/* __warn(): each WARN has passed one of the hooks above, unless the stack cannot be unwound. */
static void on_warn(struct pt_regs *regs)
{
	if (!bt_bug_goes_on(regs))
		bt_bug_report(BT_REPORT_WARN, "WARNING", BT_BY_TRAP, regs);
}

static void on_oops(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_OOPS, "oops", BT_BY_TRAP, regs);
}

static void on_panic(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_PANIC, "panic", BT_BY_CALL, regs);
}

static bool is_kasan_report(const char *function)
{
	return str_has_prefix(function, "kasan_report");
}

/*
 * disable_trace_on_warning(): the first call of a KASAN report that is not suppressed,
 * from a function that may be inlined or renamed. Each WARN and BUG comes here too.
 */
static void on_trace_disabling(struct pt_regs *regs)
{
	if (bt_stack_has(regs, is_kasan_report))
		bt_bug_report(BT_REPORT_KASAN, "KASAN", BT_BY_CALL, regs);
}

/* kfence_report_error(address, is_write, regs, ...): it has registers after a page fault. */
static void on_kfence(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_KASAN, "KFENCE", bt_hook_arg(regs, 2) ? BT_BY_TRAP : BT_BY_CALL,
		      regs);
}

static void on_ubsan(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_UBSAN, "UBSAN", BT_BY_CALL, regs);
}

static void on_lockdep(struct pt_regs *regs)
{
	bt_bug_report(BT_REPORT_LOCKDEP, "lockdep", BT_BY_CALL, regs);
}

/* debug_locks_off(): a report follows if this is the call that turns lockdep off. */
static void on_locks_off(struct pt_regs *regs)
{
	if (READ_ONCE(debug_locks) && !debug_locks_silent)
		on_lockdep(regs);
}

/* The watchdogs have no function of their own that runs only when they report. */
static const struct first_line {
	const char *words;
	enum bt_report report;
	const char *title;
} first_lines[] = {
	{ "BUG: soft lockup", BT_REPORT_LOCKUP, "soft lockup" },
	{ "Watchdog detected hard LOCKUP", BT_REPORT_LOCKUP, "hard lockup" },
	{ "INFO: task %s:%d blocked", BT_REPORT_HUNG_TASK, "hung task" },
	{ " self-detected stall on CPU", BT_REPORT_RCU_STALL, "RCU stall" },
	{ " detected stalls on ", BT_REPORT_RCU_STALL, "RCU stall" },
	{ " detected expedited stalls on ", BT_REPORT_RCU_STALL, "RCU stall" },
};

/* _printk(format, ...) */
static void on_printk(struct pt_regs *regs)
{
	const char *format = (void *)bt_hook_arg(regs, 0);
	int level = printk_get_level(format);
	const struct first_line *line;

	if (!strcmp(format, KERN_DEFAULT CUT_HERE))
		on_cut_here(regs);
	if (level != printk_get_level(KERN_EMERG) && level != printk_get_level(KERN_ERR))
		return;
	for (line = first_lines; line < first_lines + ARRAY_SIZE(first_lines); line++)
		if (strstr(format, line->words))
			bt_bug_report(line->report, line->title, BT_BY_WATCHDOG, regs);
}

enum {
	WARN_MESSAGE, WARN_TRAP, FIND_BUG, OOPS, STACK_OVERFLOW, PANIC, VPANIC, KASAN, KFENCE,
	UBSAN, LOCKS_OFF, SUSPICIOUS_RCU, PRINTK,
};

/* All are attached together: a report that does not fire still explains the next one. */
static struct bt_hook hooks[] = {
	[WARN_MESSAGE] = { "__warn_printk", on_warn_message },
	[WARN_TRAP] = { "__warn", on_warn },
	[FIND_BUG] = { "find_bug" },
	[OOPS] = { "oops_enter", on_oops },
	[STACK_OVERFLOW] = { "handle_stack_overflow", on_oops },
	[PANIC] = { "panic", on_panic },
	/* Where it exists, nmi_panic() calls it directly. */
	[VPANIC] = { "vpanic", on_panic },
	[KASAN] = { IS_ENABLED(CONFIG_KASAN) ? "disable_trace_on_warning" : NULL,
		    on_trace_disabling, .by_kprobe = true },
	[KFENCE] = { "kfence_report_error", on_kfence },
	[UBSAN] = { "ubsan_prologue", on_ubsan, .by_kprobe = true },
	[LOCKS_OFF] = { IS_ENABLED(CONFIG_LOCKDEP) ? "debug_locks_off" : NULL, on_locks_off,
			.by_kprobe = true },
	[SUSPICIOUS_RCU] = { "lockdep_rcu_suspicious", on_lockdep, .by_kprobe = true },
	[PRINTK] = { "_printk", on_printk },
};

static struct bt_hook_set hook_set = BT_HOOK_SET(hooks);

static const struct needs {
	const char *option;
	unsigned long hooks;	/* 0 in a kernel without @option */
} needs[BT_NR_REPORTS] = {
	[BT_REPORT_WARN] = { "CONFIG_BUG",
		IS_ENABLED(CONFIG_BUG) * (BIT(WARN_MESSAGE) | BIT(WARN_TRAP)) },
	[BT_REPORT_OOPS] = { .hooks = BIT(OOPS) },
	[BT_REPORT_PANIC] = { .hooks = BIT(PANIC) },
	[BT_REPORT_KASAN] = { "CONFIG_KASAN or CONFIG_KFENCE",
		IS_ENABLED(CONFIG_KASAN) << KASAN | IS_ENABLED(CONFIG_KFENCE) << KFENCE },
	[BT_REPORT_UBSAN] = { "CONFIG_UBSAN, or with CONFIG_UBSAN_TRAP",
		(IS_ENABLED(CONFIG_UBSAN) && !IS_ENABLED(CONFIG_UBSAN_TRAP)) << UBSAN },
	[BT_REPORT_LOCKDEP] = { "CONFIG_LOCKDEP", IS_ENABLED(CONFIG_LOCKDEP) << LOCKS_OFF },
	[BT_REPORT_RCU_STALL] = { "CONFIG_RCU_STALL_COMMON",
		IS_ENABLED(CONFIG_RCU_STALL_COMMON) << PRINTK },
	[BT_REPORT_HUNG_TASK] = { "CONFIG_DETECT_HUNG_TASK",
		IS_ENABLED(CONFIG_DETECT_HUNG_TASK) << PRINTK },
	[BT_REPORT_LOCKUP] = { "CONFIG_LOCKUP_DETECTOR",
		IS_ENABLED(CONFIG_LOCKUP_DETECTOR) << PRINTK },
};

static bool attached;

/* The function that keeps @report from firing, or NULL. */
static const char *missing_for(enum bt_report report)
{
	unsigned int i;

	for_each_set_bit(i, &needs[report].hooks, ARRAY_SIZE(hooks))
		if (!bt_hook_is_attached(&hook_set, &hooks[i]))
			return hooks[i].function;
	return NULL;
}

static int attach_for(enum bt_report report)
{
	const char *missing = missing_for(report);

	if (missing) {
		bt_hook_set_attach(&hook_set);
		attached = true;
		if (hooks[FIND_BUG].addr)
			static_call_update(bt_find_bug, (void *)hooks[FIND_BUG].addr);
		missing = missing_for(report);
	}
	if (missing)
		return bt_error(-EOPNOTSUPP,
				"stop_on: %s: cannot hook %s(); are ftrace and kprobes enabled?",
				bt_report_names[report], missing);
	return 0;
}

int bt_reports_prepare(enum bt_report report)
{
	if (!needs[report].hooks)
		return bt_error(-EOPNOTSUPP, "stop_on: %s: this kernel was built without %s",
				bt_report_names[report], needs[report].option);
	return attach_for(report);
}

void bt_reports_choose(unsigned long reports)
{
	unsigned int report;

	for_each_set_bit(report, &reports, BT_NR_REPORTS)
		if (!needs[report].hooks || attach_for(report))
			__clear_bit(report, &reports);
	WRITE_ONCE(bt_bug_reports, reports);
	if (!reports && attached) {
		bt_hook_set_detach(&hook_set);
		attached = false;
	}
}

unsigned long bt_reports_chosen(void)
{
	return bt_bug_reports;
}
