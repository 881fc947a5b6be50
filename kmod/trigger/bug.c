// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#include "bug.h"
#include "fire.h"
#include "stack.h"

/* Long enough to print any report on a slow console. */
#define REPORT_TIME	(60 * HZ)

#define TASK_HASH_BITS	6

struct bug {
	const struct task_struct *task;	/* only compared */
	pid_t pid;			/* tells it from a later task at that address */
	unsigned long sleeps, jiffies;
	enum bt_report report;
	struct bt_place place;
	bool elsewhere;			/* a watchdog's task found it, so it has no @place */
	enum bt_ending ending;
	unsigned long end_ip;
	bool offered;			/* to the recorder, by this report or an earlier one */
	bool kept;
};

unsigned long bt_bug_reports;

/*
 * The latest bug of each task, by a hash. It has no lock, so that NMIs can use it:
 * if two tasks meet in an entry, one of their bugs gives a second trigger.
 */
static struct bug latest_bugs[BIT(TASK_HASH_BITS)];

static struct bug *latest_entry(void)
{
	return &latest_bugs[hash_ptr(current, TASK_HASH_BITS)];
}

/* No report sleeps. */
static bool may_go_on(const struct bug *bug)
{
	return bug->task == current && bug->pid == current->pid && bug->sleeps == current->nvcsw &&
	       time_before(jiffies, bug->jiffies + REPORT_TIME);
}

static enum bt_severity severity_of(enum bt_report report)
{
	if (report == BT_REPORT_PANIC)
		return BT_PANIC;
	return report == BT_REPORT_OOPS ? BT_OOPS : BT_SURVIVABLE;
}

/* Whether @new only continues @old. */
static bool is_same_bug(const struct bug *old, const struct bug *new, struct pt_regs *regs)
{
	/* A task can warn at one place again and again, but it dies only once. */
	if (new->report == old->report)
		return severity_of(new->report) != BT_SURVIVABLE && new->place.ip == old->place.ip;

	switch (new->report) {
	case BT_REPORT_PANIC:
		return old->elsewhere || bt_stack_leads(regs, &old->place, &new->place);
	case BT_REPORT_OOPS:
		/* Only these report an access before it is made. */
		if (old->report != BT_REPORT_KASAN && old->report != BT_REPORT_UBSAN)
			return false;
		fallthrough;
	default:
		return bt_in_same_function(&old->place, &new->place) ||
		       bt_stack_leads(regs, &old->place, &new->place);
	}
}

/* A bug that ends in a crash gets a window then, unless it has one. */
static bool needs_trigger(const struct bug *old, const struct bug *new)
{
	if (severity_of(new->report) != BT_SURVIVABLE)
		return !old->kept;
	return !old->offered && severity_of(old->report) == BT_SURVIVABLE;
}

static void locate(struct bug *bug, enum bt_route route, struct pt_regs *regs)
{
	bug->ending = BT_END_AT_CALL;
	if (route == BT_BY_CALL) {
		bug->place = bt_stack_caller(regs);
		if (bug->place.ip == regs_get_kernel_stack_nth(regs, 0))
			bug->end_ip = bt_past_int3(regs->ip);
	} else if (route == BT_BY_WATCHDOG && in_task()) {
		bug->elsewhere = true;
		bug->end_ip = regs->ip;
	} else {
		bug->place = bt_stack_interrupted(regs);
		bug->ending = BT_END_AT_INTERRUPT;
		bug->end_ip = bug->place.ip;
	}
}

static bool trigger(const struct bug *bug, const char *title)
{
	const struct bt_cause cause = {
		.text = title,
		.place = bug->place.ip,
		.place_is_return = !bug->place.interrupted,
		.severity = severity_of(bug->report),
		.ending = bug->ending,
		.end_ip = bug->end_ip,
		.report_code = bt_report_code,
	};

	return bt_flight_trigger(&cause);
}

void bt_bug_report(enum bt_report report, const char *title, enum bt_route route,
		   struct pt_regs *regs)
{
	struct bug new = { current, current->pid, current->nvcsw, jiffies, report }, old;
	bool fires = READ_ONCE(bt_bug_reports) & BIT(report), goes_on;
	unsigned long flags;

	if (!bt_fire_begin(&flags))
		return;
	locate(&new, route, regs);
	old = *latest_entry();
	goes_on = route != BT_BY_WATCHDOG && may_go_on(&old) && is_same_bug(&old, &new, regs);
	if (goes_on) {
		fires &= needs_trigger(&old, &new);
		new.offered = old.offered;
		new.kept = old.kept;
		/* The path to a panic that a report asks for is just that report. */
		if (report == BT_REPORT_PANIC && !old.elsewhere) {
			new.ending = old.ending;
			new.end_ip = old.end_ip;
		}
	}
	if (fires) {
		new.offered = true;
		new.kept = trigger(&new, title);
	}
	/* What goes wrong while a crash is reported is part of the crash. */
	if (!goes_on || severity_of(report) >= severity_of(old.report))
		*latest_entry() = new;
	bt_fire_end(flags);
}

bool bt_bug_goes_on(struct pt_regs *regs)
{
	struct bug *bug = latest_entry();
	unsigned long flags;

	if (!may_go_on(bug))
		return false;
	if (severity_of(bug->report) == BT_SURVIVABLE && bt_fire_begin(&flags)) {
		locate(bug, BT_BY_TRAP, regs);
		bt_fire_end(flags);
	}
	return true;
}

void bt_bug_crash(void)
{
	static const struct bt_cause cause = {
		.text = "crash",
		.severity = BT_PANIC,
		.ending = BT_END_AT_CALL,
		.report_code = bt_report_code,
	};
	const struct bug *bug = latest_entry();

	if (bt_flight_mode() && !(may_go_on(bug) && bug->kept))
		bt_fire_if_idle(&cause);
}
