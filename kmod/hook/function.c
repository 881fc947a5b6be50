// SPDX-License-Identifier: GPL-2.0
#include "function.h"

/* Removing kprobes waits for RCU once for each batch. */
#define BATCH	16

static void call_handler(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			 struct ftrace_regs *regs)
{
	const struct bt_hook_set *set = container_of(ops, struct bt_hook_set, ops);
	const struct bt_hook *hook;

	for (hook = set->hooks; hook < set->hooks + set->nr; hook++) {
		if (hook->addr == ip && hook->handler) {
			pause_graph_tracing();
			hook->handler(ftrace_get_regs(regs));
			unpause_graph_tracing();
			return;
		}
	}
}

static int call_from_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct bt_hook *hook = container_of(kprobe, struct bt_hook, kprobe);
	unsigned long after_int3 = regs->ip;

	/* An unwinder would take the first instruction for done. */
	regs->ip = (unsigned long)kprobe->addr;
	hook->handler(regs);
	regs->ip = after_int3;
	return 0;
}

static void attach_kprobe(struct bt_hook *hook)
{
	hook->kprobe = (struct kprobe){
		.symbol_name = hook->function,
		.pre_handler = call_from_kprobe,
	};
	if (!register_kprobe(&hook->kprobe))
		WRITE_ONCE(hook->addr, (unsigned long)hook->kprobe.addr);
}

static bool uses_ftrace(const struct bt_hook *hook)
{
	return hook->handler && !hook->by_kprobe;
}

/* A kprobe that is never armed is the exported way from a name to its ftrace site. */
static void find_functions(struct bt_hook_set *set)
{
	struct kprobe *finders[BATCH];
	struct bt_hook *hook;
	int nr = 0;

	for (hook = set->hooks; hook < set->hooks + set->nr; hook++) {
		unsigned long addr;

		if (hook->addr || !hook->function)
			continue;
		if (hook->by_kprobe) {
			attach_kprobe(hook);
			continue;
		}
		hook->kprobe = (struct kprobe){
			.symbol_name = hook->function,
			.flags = KPROBE_FLAG_DISABLED,
		};
		if (register_kprobe(&hook->kprobe))
			continue;
		addr = (unsigned long)hook->kprobe.addr;
		if (!hook->handler || !ftrace_set_filter_ip(&set->ops, addr, 0, 0))
			WRITE_ONCE(hook->addr, addr);
		finders[nr++] = &hook->kprobe;
		if (nr == BATCH) {
			unregister_kprobes(finders, nr);
			nr = 0;
		}
	}
	unregister_kprobes(finders, nr);
}

void bt_hook_set_attach(struct bt_hook_set *set)
{
	const struct bt_hook *hook;

	/* Unlike a kprobe, a permanent ftrace_ops cannot be disarmed and misses no nested call. */
	set->ops.func = call_handler;
	set->ops.flags |= FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_PERMANENT;
	find_functions(set);

	/* With an empty filter, it would run for every function. */
	for (hook = set->hooks; hook < set->hooks + set->nr; hook++) {
		if (!set->registered && uses_ftrace(hook) && hook->addr) {
			set->registered = !register_ftrace_function(&set->ops);
			break;
		}
	}
}

void bt_hook_set_detach(struct bt_hook_set *set)
{
	struct bt_hook *hook;

	if (set->registered)
		unregister_ftrace_function(&set->ops);
	ftrace_free_filter(&set->ops);
	*set = (struct bt_hook_set){ .hooks = set->hooks, .nr = set->nr };
	for (hook = set->hooks; hook < set->hooks + set->nr; hook++) {
		if (hook->by_kprobe && hook->addr)
			unregister_kprobe(&hook->kprobe);
		hook->addr = 0;
	}
}

bool bt_hook_is_attached(const struct bt_hook_set *set, const struct bt_hook *hook)
{
	return hook->addr && (set->registered || !uses_ftrace(hook));
}

const char *bt_hook_set_missing(const struct bt_hook_set *set)
{
	const struct bt_hook *hook;

	for (hook = set->hooks; hook < set->hooks + set->nr; hook++)
		if (hook->needed && !bt_hook_is_attached(set, hook))
			return hook->function;
	return NULL;
}
