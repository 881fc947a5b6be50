// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "callers.h"
#include "lib/program.h"
#include "source/bisect.h"
#include "view/function.h"

/* What these do depends on the time and on the machine's past more than on the test. */
static const char *const background[] = {
	"asm_sysvec_*", "asm_common_interrupt", "asm_exc_nmi", "irq_entries_start",
	"schedule", "__schedule", "try_to_wake_up", "do_idle", "rcu_*", "__rcu_*", "*call_rcu*",
	"*_fair", "sched_exec", "sched_move_task", "wake_up_new_task", "task_mm_cid_work",
	"kmem_cache_*", "__kmem_cache_*", "__kmalloc*", "kmalloc_*", "kfree", "___slab_alloc",
	"pcpu_*", "free_percpu", "__alloc_pages*", "free_unref_*", "flush_tlb_*",
	"__memcg_*", "__mod_memcg_*", "__count_memcg_events",
	/* Periodic work, which the longer runs have more of. */
	"vmstat_*", "psi_avgs_work", "flush_memcg_stats_dwork", "neigh_periodic_work",
	"neigh_managed_work", "toggle_allocation_gate", "kcompactd", "khugepaged", "watchdog",
	"softlockup_fn", NULL
};

static const char *const reporters[] = {
	"_printk*", "_dev_*", "__warn_printk", "warn_slowpath_fmt", "dump_stack*", "panic",
	"__ubsan_handle_*", "kasan_report*", "__asan_report_*", "refcount_warn_saturate",
	"__list_*_or_report", NULL
};

/* These only do what the program asked for. */
static const char *const dispatchers[] = {
	"x64_sys_call", "x32_sys_call", "ia32_sys_call", "do_syscall_64", NULL
};

struct call {
	u32 from, to;		/* families */
	const struct bt_arc *arc;
	double lean;
};

struct judge {
	const struct bt_contrast *contrast;
	struct bt_standing *standings;
	struct call *calls;	/* by caller */
	size_t nr_calls;
	size_t *first_call;	/* by family, and one more */
	u32 *stack;
	size_t depth;
};

static bool is_among(const struct bt_family *family, const char *const *patterns)
{
	for (; !*family->module && *patterns; patterns++)
		if (!fnmatch(*patterns, family->name, 0))
			return true;
	return false;
}

static u64 total_of(const struct bt_arc *arc)
{
	return arc->went.of[BT_GOOD].sum + arc->went.of[BT_BAD].sum;
}

static int by_caller(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return bt_compare(a->from, b->from);
}

static void list_calls(struct judge *judge)
{
	const struct bt_contrast *contrast = judge->contrast;

	for (size_t i = 1; i < contrast->nr_arcs; i++) {
		const struct bt_arc *arc = &contrast->arcs[i];
		const struct call call = {
			contrast->bodies[contrast->sites[arc->site].body].family,
			contrast->bodies[arc->to_body].family, arc
		};

		if (call.to >= BT_FIRST_FUNCTION && call.to != call.from)
			*bt_append(&judge->calls, &judge->nr_calls) = call;
	}
	bt_sort(judge->calls, judge->nr_calls, by_caller);
	for (size_t family = 0, i = 0; family <= contrast->nr_families; family++) {
		while (i < judge->nr_calls && judge->calls[i].from < family)
			i++;
		judge->first_call[family] = i;
	}
}

static void mark_background(struct judge *judge, u32 family)
{
	if (!judge->standings[family].is_background)
		judge->stack[judge->depth++] = family;
	judge->standings[family].is_background = true;
}

/* A module's code is what people debug, wherever it runs. */
static void find_background(struct judge *judge)
{
	const struct bt_contrast *contrast = judge->contrast;
	/* By family: its calls from the foreground, less those from the background. */
	s64 *balance = bt_need(calloc(contrast->nr_families, sizeof(*balance)));

	for (size_t i = 0; i < judge->nr_calls; i++)
		balance[judge->calls[i].to] += total_of(judge->calls[i].arc);
	for (u32 i = 0; i < contrast->nr_families; i++)
		if (i == BT_OURSELVES || is_among(&contrast->families[i], background))
			mark_background(judge, i);
	while (judge->depth) {
		u32 family = judge->stack[--judge->depth];

		for (size_t i = judge->first_call[family]; i < judge->first_call[family + 1]; i++) {
			const struct call *call = &judge->calls[i];

			balance[call->to] -= 2 * total_of(call->arc);
			if (balance[call->to] < 0 && !*contrast->families[call->to].module)
				mark_background(judge, call->to);
		}
	}
	free(balance);
}

static void mark_lean(struct judge *judge, u32 family, enum bt_side side, double lean)
{
	if (judge->standings[family].lean[side] >= lean)
		return;
	judge->standings[family].lean[side] = lean;
	judge->stack[judge->depth++] = family;
}

/* Through a pointer, a function such as process_one_work() would lead to everything. */
static bool has_one_callee(const struct bt_contrast *contrast, const struct bt_arc *arc)
{
	return bt_arc_is_conditional(arc) ||
	       !contrast->arcs[contrast->sites[arc->site].arcs].next;
}

static int by_lean(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return bt_compare_reals(b->lean, a->lean);
}

/* With the most first, no family is marked twice. */
static void spread_lean(struct judge *judge, enum bt_side side)
{
	const struct bt_contrast *contrast = judge->contrast;
	struct call *odd = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < judge->nr_calls; i++) {
		judge->calls[i].lean = bt_lean(contrast, &judge->calls[i].arc->went, side);
		if (judge->calls[i].lean > 0)
			*bt_append(&odd, &nr) = judge->calls[i];
	}
	bt_sort(odd, nr, by_lean);
	for (const struct call *seed = odd; nr--; seed++) {
		mark_lean(judge, seed->to, side, seed->lean);
		while (judge->depth) {
			u32 family = judge->stack[--judge->depth];
			const struct call *call = &judge->calls[judge->first_call[family]];

			for (; call < &judge->calls[judge->first_call[family + 1]]; call++)
				if (call->arc->went.of[side].runs &&
				    has_one_callee(contrast, call->arc))
					mark_lean(judge, call->to, side, seed->lean);
		}
	}
	free(odd);
}

struct bt_standing *bt_callers_judge(const struct bt_contrast *contrast)
{
	size_t nr = contrast->nr_families;
	struct judge judge = {
		.contrast = contrast,
		.standings = bt_need(calloc(nr, sizeof(*judge.standings))),
		.first_call = bt_need(calloc(nr + 1, sizeof(*judge.first_call))),
		.stack = bt_need(calloc(nr, sizeof(*judge.stack))),
	};

	list_calls(&judge);
	find_background(&judge);
	spread_lean(&judge, BT_GOOD);
	spread_lean(&judge, BT_BAD);
	for (size_t i = 0; i < nr; i++) {
		judge.standings[i].reports = is_among(&contrast->families[i], reporters);
		if (is_among(&contrast->families[i], dispatchers)) {
			judge.standings[i].lean[BT_GOOD] = 1;
			judge.standings[i].lean[BT_BAD] = 1;
		}
	}
	free(judge.calls);
	free(judge.first_call);
	free(judge.stack);
	return judge.standings;
}
