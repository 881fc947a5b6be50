/* SPDX-License-Identifier: GPL-2.0 */
/* Handlers that run at the entry of kernel functions, which are found by name. */
#ifndef BRTALLY_HOOK_FUNCTION_H
#define BRTALLY_HOOK_FUNCTION_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/ptrace.h>

struct bt_hook {
	const char *function;	/* if NULL, the hook is left out */
	/* It runs in the function's context and must not sleep. If NULL, only @addr is found. */
	void (*handler)(struct pt_regs *regs);
	bool needed;
	/* For a function without an ftrace site. It misses calls inside other kprobes. */
	bool by_kprobe;
	unsigned long addr;	/* where it is in the function's first bytes; 0 until it is found */
	struct kprobe kprobe;
};

/* Set @hooks and @nr, and zero the rest. */
struct bt_hook_set {
	struct bt_hook *hooks;
	unsigned int nr;
	bool registered;
	struct ftrace_ops ops;
};

/* Takes an array of hooks. */
#define BT_HOOK_SET(...)	{ .hooks = (__VA_ARGS__), .nr = ARRAY_SIZE(__VA_ARGS__) }

/* The caller serializes the calls on a set. They sleep, and must not nest in cpus_read_lock(). */

/* Attaches the hooks that are not attached, as far as it can. */
void bt_hook_set_attach(struct bt_hook_set *set);

/* No handler runs after this, and the set can be attached again. */
void bt_hook_set_detach(struct bt_hook_set *set);

bool bt_hook_is_attached(const struct bt_hook_set *set, const struct bt_hook *hook);

/* The function of a needed hook that is not attached, or NULL. */
const char *bt_hook_set_missing(const struct bt_hook_set *set);

static inline unsigned long bt_hook_arg(struct pt_regs *regs, unsigned int n)
{
	return regs_get_kernel_argument(regs, n);
}

#endif
