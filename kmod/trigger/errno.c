// SPDX-License-Identifier: GPL-2.0
/* errno: fires when a system call of a traced task returns that error. */
#include <linux/compat.h>
#include <linux/rculist.h>
#include <linux/string.h>
#include <asm/syscall.h>

#include "error_log.h"
#include "fire.h"
#include "hook/tracepoint.h"
#include "names.h"
#include "scope/tasks.h"
#include "watch.h"

static LIST_HEAD(watches);

/* The first may be inlined into the second. */
static const char way_here[] =
	"syscall_exit_work* syscall_exit_to_user_mode_prepare* __traceiter_sys_exit";

static const char *name_of_syscall(unsigned int nr)
{
	if (in_ia32_syscall())
		return bt_syscall_name(BT_ABI_IA32, nr);
	if (in_x32_syscall())
		return bt_syscall_name(BT_ABI_X32, nr & ~__X32_SYSCALL_BIT);
	return bt_syscall_name(BT_ABI_64, nr);
}

static bool is_watched(int error, unsigned int nr)
{
	const struct bt_watch *watch;
	bool found = false;

	rcu_read_lock();
	list_for_each_entry_rcu(watch, &watches, peers) {
		const struct bt_rule *rule = &watch->rule;

		if (!READ_ONCE(watch->live) || rule->error != error)
			continue;
		found |= !rule->syscall || !strcmp(rule->syscall, name_of_syscall(nr) ?: "");
	}
	rcu_read_unlock();
	return found;
}

static void on_sys_exit(void *unused, struct pt_regs *regs, long result)
{
	char text[BT_CAUSE_SIZE], name[BT_ERRNO_NAME_SIZE];
	int error = -syscall_get_error(current, regs), nr = syscall_get_nr(current, regs);
	const struct bt_cause cause = {
		.text = text,
		.ending = BT_END_AT_CALL,
		.end_ip = (unsigned long)on_sys_exit,
		.report_code = way_here,
	};

	/* After sigreturn the number is -1, and the result is just a register of the program. */
	if (!error || nr == -1 || !is_watched(error, nr) || !bt_tasks_follows(current))
		return;
	snprintf(text, sizeof(text), "%s returned %s", name_of_syscall(nr) ?: "an unknown call",
		 bt_errno_name(error, name));
	bt_fire_if_idle(&cause);
}

static struct bt_probe probe = { "sys_exit", on_sys_exit };

int bt_errno_attach(struct bt_watch *watch)
{
	int err = bt_probe_attach(&probe);

	if (err)
		return bt_error(err, "stop_on: %s: cannot use the sys_exit tracepoint: %pe",
				watch->word, ERR_PTR(err));
	list_add_rcu(&watch->peers, &watches);
	return 0;
}

void bt_errno_detach(struct bt_watch *watch)
{
	list_del_rcu(&watch->peers);
	if (list_empty(&watches))
		bt_probe_detach(&probe);
}
