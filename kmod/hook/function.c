// SPDX-License-Identifier: GPL-2.0
#include "function.h"

#define for_each_hook(hook, set) \
	for (hook = (set)->hooks; hook < (set)->hooks + (set)->nr; hook++)

/* Removing kprobes waits for RCU once for each batch. */
#define BATCH	16

static void call_handler(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			 struct ftrace_regs *regs)
{
	const struct bt_hook_set *set = container_of(ops, struct bt_hook_set, ops);
	const struct bt_hook *hook;

	for_each_hook(hook, set) {
		if (hook->addr == ip && hook->handler) {
			pause_graph_tracing();
			hook->handler(ftrace_get_regs(regs));
			unpause_graph_tracing();
			return;
		}
	}
}

/* A kprobe that is never armed is the exported way from a name to its ftrace site. */
static void find_functions(struct bt_hook_set *set)
{
	struct kprobe *finders[BATCH];
	struct bt_hook *hook;
	int nr = 0;

	for_each_hook(hook, set) {
		unsigned long addr;

		if (hook->addr)
			continue;
		hook->finder = (struct kprobe){
			.symbol_name = hook->function,
			.flags = KPROBE_FLAG_DISABLED,
		};
		if (register_kprobe(&hook->finder))
			continue;
		addr = (unsigned long)hook->finder.addr;
		if (!hook->handler || !ftrace_set_filter_ip(&set->ops, addr, 0, 0))
			WRITE_ONCE(hook->addr, addr);
		finders[nr++] = &hook->finder;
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
	for_each_hook(hook, set) {
		if (!set->registered && hook->handler && hook->addr) {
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
	for_each_hook(hook, set)
		hook->addr = 0;
}

const char *bt_hook_set_missing(const struct bt_hook_set *set)
{
	const struct bt_hook *hook;

	for_each_hook(hook, set)
		if (hook->needed && !(hook->addr && (set->registered || !hook->handler)))
			return hook->function;
	return NULL;
}
