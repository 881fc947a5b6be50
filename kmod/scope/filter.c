// SPDX-License-Identifier: GPL-2.0
#include <linux/async.h>
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "error_log.h"
#include "filter.h"
#include "filter_hardware.h"
#include "filter_list.h"
#include "hw/caps.h"
#include "stats.h"
#include "text/lookup.h"
#include "trace/service.h"
#include "trace/session.h"
#include "view/profile.h"

static const struct bt_list_use uses[BT_NR_LISTS] = {
	[BT_LIST_FILTER] = { "filter" },
	[BT_LIST_TRACE_STOP] = { "trace_stop", .of_places = true },
};

/* These change only while no CPU is active. */
static struct setting {
	struct bt_list *list;
	struct bt_set set;
} settings[BT_NR_LISTS];

static struct setting *const filter = &settings[BT_LIST_FILTER];

/* The filter as it is for one module. */
struct exception {
	struct bt_set set;
	bool applies;		/* else no name matches there, and the kernel's set serves */
};

struct loaded {
	struct list_head link;
	const struct module *mod;
	struct exception now, next;
};

/*
 * Guards @modules and the filter's list against the notifier, and so keeps each of
 * those modules, and any live one, from being freed. It nests inside bt_session_mutex.
 */
static DEFINE_MUTEX(modules_mutex);
static LIST_HEAD(modules);

/* A module disowns its init code just after that code's last counts are in. */
static const struct bt_set *set_for(u64 addr)
{
	const struct loaded *loaded;

	if (addr >= MODULES_VADDR)
		list_for_each_entry_rcu(loaded, &modules, link, irqs_disabled())
			if (loaded->now.applies && within_module(addr, loaded->mod))
				return &loaded->now.set;
	return &filter->set;
}

/* A record has 0 for an end that the trace does not name. */
static bool is_inside(u64 addr)
{
	return addr && bt_set_has(set_for(addr), addr);
}

static bool may_be_a_call(u8 kind)
{
	return kind == BT_CALL || kind == BT_JUMP || kind == BT_TAKEN || kind == BT_THUNK_CALL ||
	       kind == BT_THUNK_JUMP;
}

void bt_filter_apply(const struct bt_record *record, bt_record_sink_t *sink, void *ctx)
{
	struct bt_record edge = *record;

	if (bt_is_run(record)) {
		bt_set_clip(set_for(record->from), record, sink, ctx);
		return;
	}
	/* Where the hardware's ranges end must not show in the counts. */
	if ((edge.kind & BT_KIND_MASK) == BT_TAKEN_OUT)
		edge.kind = (edge.kind & ~BT_KIND_MASK) | BT_TAKEN;

	if (!is_inside(edge.from)) {
		if (!may_be_a_call(edge.kind & BT_KIND_MASK) || !is_inside(edge.to))
			return;
		edge.kind |= BT_FROM_OUTSIDE;
	} else if (!is_inside(edge.to)) {
		edge.kind |= BT_TO_OUTSIDE;
		if (bt_filter_leaves_for_thunk(&edge))
			edge.kind |= BT_INTO_THUNK;
	}
	sink(ctx, &edge);
}

/*
 * A call from outside the CPU's ranges shows only in the function's first instruction, which
 * does not run under a breakpoint. The plan may be changing, but then no CPU traces.
 */
void bt_filter_will_trap(u64 addr)
{
	static char text[KSYM_SYMBOL_LEN];
	const struct bt_pt_config *decoder = &bt_plan.decoder;
	struct bt_ksym symbol;
	unsigned int i;

	for (i = 0; bt_session_enabled() && i < READ_ONCE(decoder->nr_ranges); i++)
		if (addr >= decoder->ranges[i].first && addr <= decoder->ranges[i].last &&
		    bt_lookup_address(addr, &symbol, text) && symbol.start == addr)
			bt_stat_add(BT_LOSS_TEXT, 1);
}

static int resolve_exception(struct exception *exception, const struct bt_list *list,
			     const struct module *mod)
{
	int err = bt_list_resolve_module(list, mod, &exception->set);

	exception->applies = !err;
	return err == -ENOENT ? 0 : err;
}

static struct loaded *find_module_entry(const struct module *mod)
{
	struct loaded *loaded;

	list_for_each_entry(loaded, &modules, link)
		if (loaded->mod == mod)
			return loaded;
	return NULL;
}

static int follow_module(const struct module *mod)
{
	struct loaded *loaded;

	if (find_module_entry(mod))
		return 0;
	loaded = kzalloc(sizeof(*loaded), GFP_KERNEL);
	if (!loaded || resolve_exception(&loaded->now, filter->list, mod)) {
		kfree(loaded);
		return -ENOMEM;
	}
	loaded->mod = mod;
	list_add_rcu(&loaded->link, &modules);
	return 0;
}

static void free_entry(struct loaded *loaded)
{
	bt_set_free(&loaded->now.set);
	kfree(loaded);
}

static void forget_module(const struct module *mod)
{
	struct loaded *loaded = find_module_entry(mod);

	if (!loaded)
		return;
	list_del_rcu(&loaded->link);
	synchronize_rcu();
	free_entry(loaded);
}

/* rmmod is about to wait for that work anyway. A failed load is not, and might deadlock. */
static void count_last_work(struct module *mod)
{
#ifdef CONFIG_MODULE_UNLOAD
	if (READ_ONCE(filter->list) && module_refcount(mod) < 0) {
		async_synchronize_full();
		bt_service_drain(BT_DRAIN_FLUSH | BT_DRAIN_MAY_SLEEP);
	}
#endif
}

static int on_module(struct notifier_block *nb, unsigned long state, void *mod)
{
	if (state == MODULE_STATE_GOING)
		count_last_work(mod);
	mutex_lock(&modules_mutex);
	if (state == MODULE_STATE_GOING)
		forget_module(mod);
	else if (follow_module(mod) && filter->list)
		bt_stat_add(BT_LOSS_TEXT, 1);
	mutex_unlock(&modules_mutex);
	return NOTIFY_OK;
}

/* After the hooks on text, which bring in the counts of a module that goes. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = -1 };

void __init bt_filter_init(void)
{
	register_module_notifier(&module_notifier);
}

static void free_setting(struct setting *setting)
{
	bt_list_free(setting->list);
	bt_set_free(&setting->set);
}

void bt_filter_exit(void)
{
	struct loaded *loaded, *next;

	unregister_module_notifier(&module_notifier);
	list_for_each_entry_safe(loaded, next, &modules, link)
		free_entry(loaded);
	free_setting(filter);
	free_setting(&settings[BT_LIST_TRACE_STOP]);
}

/* Swaps @new with the filter. No CPU may be active. */
static int swap_filter(struct setting *new)
{
	const struct module *mod;
	struct loaded *loaded;
	int err = 0;

	mutex_lock(&modules_mutex);
	/* Some were loaded before brtally. */
	for (mod = THIS_MODULE; mod && !err; mod = bt_lookup_live_after(mod))
		err = follow_module(mod);
	list_for_each_entry(loaded, &modules, link)
		err = err ?: resolve_exception(&loaded->next, new->list, loaded->mod);

	list_for_each_entry(loaded, &modules, link) {
		if (!err)
			swap(loaded->now, loaded->next);
		bt_set_free(&loaded->next.set);
	}
	if (!err)
		swap(*filter, *new);
	mutex_unlock(&modules_mutex);
	return err;
}

static int check_stops(const struct bt_set *stops)
{
	u8 bits = boot_cpu_data.x86_virt_bits;
	size_t i;

	if (stops->nr > bt_caps_ranges())
		return bt_error(-EINVAL,
				"trace_stop: that takes %zu address ranges; this CPU takes %u",
				stops->nr, bt_caps_ranges());
	for (i = 0; i < stops->nr; i++)
		if (!__is_canonical_address(stops->ranges[i].start, bits) ||
		    !__is_canonical_address(stops->ranges[i].end, bits))
			return bt_error(-EINVAL,
					"trace_stop: an exclusion leaves an address that is not canonical");
	return 0;
}

static int swap_setting(enum bt_code_list which, struct setting *new)
{
	int err = bt_list_resolve(new->list, &new->set);

	if (!err && which == BT_LIST_TRACE_STOP)
		err = check_stops(&new->set);
	if (!err) {
		bt_session_begin_change();
		if (which == BT_LIST_FILTER)
			err = swap_filter(new);
		else
			swap(settings[which], *new);
		bt_session_end_change();
	}
	if (err == -ENOMEM)
		bt_error(err, "%s: no memory for the addresses", uses[which].file);
	return err;
}

int bt_filter_store(enum bt_code_list which, char *text, bool append)
{
	const struct bt_list *old = settings[which].list;
	struct setting new = { bt_list_new(&uses[which], append ? old : NULL, text) };
	int err = 0;

	if (IS_ERR(new.list))
		return PTR_ERR(new.list);
	/* The same words may stand for other code by now, if they are written anew. */
	if ((new.list && !append) || !bt_list_equal(new.list, old))
		err = swap_setting(which, &new);
	free_setting(&new);
	return err;
}

bool bt_filter_is_set(enum bt_code_list which)
{
	return settings[which].list;
}

void bt_filter_show(struct seq_file *m, enum bt_code_list which, char separator, size_t max)
{
	bt_list_show(m, settings[which].list, separator, max);
}

void bt_filter_plan(struct bt_plan *plan)
{
	const struct bt_set *stops = &settings[BT_LIST_TRACE_STOP].set;
	struct bt_program *program = &plan->program;

	while (program->nr_stops < stops->nr)
		program->ranges[program->nr_ranges++] = stops->ranges[program->nr_stops++];
	plan->filtered = filter->list;
	if (plan->filtered)
		bt_filter_plan_ranges(plan, &filter->set, bt_list_reaches_modules(filter->list));
}
