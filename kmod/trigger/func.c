// SPDX-License-Identifier: GPL-2.0
/* func: fires at the entry of a function. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "error_log.h"
#include "fire.h"
#include "text/lookup.h"
#include "watch.h"

struct probe {
	struct kprobe kprobe;
	const struct bt_watch *watch;
	struct list_head node;
};

/* Guards the watches and their probes. It nests inside the lock of the module notifiers. */
static DEFINE_MUTEX(watches_mutex);
static LIST_HEAD(watches);

/* A hit inside this handler is not reported: kprobes do not nest. */
static int on_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct bt_watch *watch = container_of(kprobe, struct probe, kprobe)->watch;
	const struct bt_cause cause = {
		.text = watch->word,
		.ending = BT_END_AT_CALL,
		.end_ip = bt_past_int3((unsigned long)kprobe->addr),
	};

	if (READ_ONCE(watch->live))
		bt_fire_if_idle(&cause);
	return 0;
}

/* With no @addr, it goes by the name. */
static int add_probe(struct bt_watch *watch, unsigned long addr)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return -ENOMEM;
	probe->watch = watch;
	probe->kprobe.addr = (kprobe_opcode_t *)addr;
	probe->kprobe.symbol_name = addr ? NULL : watch->rule.function;
	probe->kprobe.pre_handler = on_entry;
	err = register_kprobe(&probe->kprobe);
	if (err)
		kfree(probe);
	else
		list_add(&probe->node, &watch->probes);
	return err;
}

static void remove_probes(struct bt_watch *watch, bool only_gone)
{
	struct probe *probe, *next;

	list_for_each_entry_safe(probe, next, &watch->probes, node) {
		if (only_gone && !kprobe_gone(&probe->kprobe))
			continue;
		unregister_kprobe(&probe->kprobe);
		list_del(&probe->node);
		kfree(probe);
	}
}

/* The compiler's specialized copies count, but not the pieces that it splits off. */
static bool is_copy_of(const char *symbol, const char *function)
{
	const char *suffix = symbol + str_has_prefix(symbol, function);

	if (suffix == symbol)
		return false;
	return !*suffix || (*suffix == '.' && !strstr(suffix, ".cold") && !strstr(suffix, ".part"));
}

static bool has_probe(const struct bt_watch *watch, const struct bt_ksym *symbol)
{
	struct probe *probe;

	list_for_each_entry(probe, &watch->probes, node)
		if ((unsigned long)probe->kprobe.addr - symbol->start < symbol->size &&
		    !kprobe_gone(&probe->kprobe))
			return true;
	return false;
}

static int probe_if_named(const struct bt_ksym *symbol, void *ctx)
{
	struct bt_watch *watch = ctx;

	if (!is_copy_of(symbol->name, watch->rule.function) || has_probe(watch, symbol) ||
	    within_module(symbol->start, THIS_MODULE))
		return 0;
	return add_probe(watch, symbol->start);
}

static int refuse_if_named(const struct bt_ksym *symbol, void *ctx)
{
	const struct bt_watch *watch = ctx;

	return is_copy_of(symbol->name, watch->rule.function) ? -EDEADLK : 0;
}

/* A module that is loaded again gets its probes back, before its init function runs. */
static int on_module(struct notifier_block *nb, unsigned long state, void *mod)
{
	struct bt_watch *watch;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	mutex_lock(&watches_mutex);
	list_for_each_entry(watch, &watches, peers) {
		int err;

		remove_probes(watch, true);
		err = bt_lookup_modules(mod, probe_if_named, watch);
		if (err)
			bt_error(err, "stop_on: %s: cannot probe it in %s: %pe", watch->word,
				 ((struct module *)mod)->name, ERR_PTR(err));
	}
	mutex_unlock(&watches_mutex);
	return NOTIFY_OK;
}

/* After the notifiers of kprobes and static calls, which must know the module first. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = -1 };

static int explain(const struct bt_watch *watch, int err)
{
	const char *why = "cannot be probed";

	if (err == -ENOENT)
		why = "names no function of the kernel or a loaded module; was it inlined?";
	else if (err == -EINVAL)
		why = "is no function, or one that kprobes must keep out of";
	else if (err == -EDEADLK)
		why = "is part of " KBUILD_MODNAME;
	return bt_error(err == -ENOMEM ? err : -EINVAL, "stop_on: %s %s (%pe)", watch->word, why,
			ERR_PTR(err));
}

int bt_func_attach(struct bt_watch *watch)
{
	int err;

	if (list_empty(&watches))
		register_module_notifier(&module_notifier);
	INIT_LIST_HEAD(&watch->probes);

	mutex_lock(&watches_mutex);
	list_add(&watch->peers, &watches);
	err = bt_lookup_all(probe_if_named, watch);
	/* The walk shows only one of the names that an address has. */
	if (!err && list_empty(&watch->probes))
		err = bt_lookup_modules(THIS_MODULE, refuse_if_named, watch) ?: add_probe(watch, 0);
	mutex_unlock(&watches_mutex);

	if (!err)
		return 0;
	bt_func_detach(watch);
	return explain(watch, err);
}

void bt_func_detach(struct bt_watch *watch)
{
	mutex_lock(&watches_mutex);
	list_del(&watch->peers);
	remove_probes(watch, false);
	mutex_unlock(&watches_mutex);
	if (list_empty(&watches))
		unregister_module_notifier(&module_notifier);
}

bool bt_func_is_present(const struct bt_watch *watch)
{
	struct probe *probe;
	bool present = false;

	mutex_lock(&watches_mutex);
	list_for_each_entry(probe, &watch->probes, node)
		present |= !kprobe_gone(&probe->kprobe);
	mutex_unlock(&watches_mutex);
	return present;
}
