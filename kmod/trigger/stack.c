// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <asm/unwind.h>

#include "history/patterns.h"
#include "stack.h"
#include "text/lookup.h"

/* A damaged stack may have no end. */
#define MAX_FRAMES		64

/* No report's own code is deeper. */
#define MAX_REPORT_FRAMES	12

#define PANIC_CODE	"panic nmi_panic* vpanic* check_panic_on_warn* "
#define KASAN_CODE	"kasan_report* kasan_check_range* __kasan_check_* __asan_* "
#define KASAN_HOOKS	"__kasan_slab_* __kasan_kfree_* __kasan_mempool_* "
#define KFENCE_CODE	"__kfence_free* kfence_report_error* "
#define LOCK_HOOKS	"lock_acquire* lock_release* lock_contended* lock_downgrade* "
#define LOCKDEP_CODE	"lock_set_class* lockdep_* debug_check_no_locks_* "

/* Not what these call: the log's search for the bug would end at the first that it met. */
const char bt_report_code[] = PANIC_CODE KASAN_CODE KASAN_HOOKS KFENCE_CODE LOCK_HOOKS LOCKDEP_CODE
	"__warn* __ubsan_handle_*";

static bool is_report_code(const char *function)
{
	return bt_patterns_match(bt_report_code, function);
}

/* A call that does not return may be the last instruction of its function. */
static unsigned long inside(const struct bt_place *place)
{
	return place->ip - !place->interrupted;
}

/* A name takes much stack, which must be free again when the recorder runs. */
static noinline_for_stack bool is_in(const struct bt_place *place,
				     bool (*matches)(const char *function))
{
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	/* Tracing is still on, and the search through a large module would flood the trace. */
	return place->ip < MODULES_VADDR && bt_lookup_address(inside(place), &symbol, text) &&
	       matches(symbol.name);
}

/* The same for a function and the pieces split off it; 0 if there is none. */
static noinline_for_stack u64 function_of(const struct bt_place *place)
{
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	if (!bt_lookup_address(inside(place), &symbol, text))
		return 0;
	return jhash(symbol.name, strcspn(symbol.name, "."), 0) | BIT_ULL(32);
}

bool bt_in_same_function(const struct bt_place *a, const struct bt_place *b)
{
	u64 function = function_of(a);

	return function && function == function_of(b);
}

struct walk {
	struct unwind_state state;
	unsigned int depth;
	struct bt_place frame;
};

/* Goes to the caller of the hooked function, and then outwards. Returns false at the end. */
static bool next_frame(struct walk *walk, struct pt_regs *hook_regs)
{
	struct pt_regs *regs;

	if (!walk->depth)
		unwind_start(&walk->state, current, hook_regs, NULL);
	else
		unwind_next_frame(&walk->state);
	if (unwind_done(&walk->state) || walk->depth++ == MAX_FRAMES)
		return false;

	regs = unwind_get_entry_regs(&walk->state, NULL);
	walk->frame = (struct bt_place){
		.ip = regs ? regs->ip : unwind_get_return_address(&walk->state),
		.interrupted = regs,
	};
	return true;
}

static bool next_report_frame(struct walk *walk, struct pt_regs *regs)
{
	return walk->depth <= MAX_REPORT_FRAMES && next_frame(walk, regs) &&
	       !walk->frame.interrupted;
}

bool bt_stack_has(struct pt_regs *regs, bool (*matches)(const char *function))
{
	struct walk walk = {};

	while (next_report_frame(&walk, regs))
		if (is_in(&walk.frame, matches))
			return true;
	return false;
}

struct bt_place bt_stack_caller(struct pt_regs *regs)
{
	struct bt_place caller = {};
	bool after_report_code = true;
	struct walk walk = {};

	while (next_report_frame(&walk, regs)) {
		if (after_report_code)
			caller = walk.frame;
		after_report_code = is_in(&walk.frame, is_report_code);
	}
	return caller;
}

struct bt_place bt_stack_interrupted(struct pt_regs *regs)
{
	struct walk walk = {};

	while (next_frame(&walk, regs))
		if (walk.frame.interrupted)
			return walk.frame;
	return (struct bt_place){};
}

bool bt_stack_leads(struct pt_regs *regs, const struct bt_place *outer,
		    const struct bt_place *inner)
{
	struct walk walk = {};
	bool passed = false;

	while (next_frame(&walk, regs)) {
		bool is_inner = !passed && walk.frame.ip == inner->ip;

		passed |= is_inner;
		if (passed && walk.frame.ip == outer->ip)
			return true;
		if (passed && !is_inner && walk.frame.interrupted)
			break;
	}
	return false;
}
