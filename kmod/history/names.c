// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#include "names.h"

/* A direct call may skip the ENDBR at the start of a function. */
#define ENDBR_SIZE	4
#define MAX_PADDING	256
#define CACHE_SHIFT	6

#define SANITIZER	(BT_CODE_SANITIZER | BT_CODE_REPORT)

/* A '*' at the start or the end of a pattern stands for anything. */
static const struct {
	const char *pattern;
	u16 flags;
} meanings[] = {
	{ "__pfx_*", BT_CODE_PADDING },
	{ "__cfi_*", BT_CODE_PADDING },
	{ "__x86_indirect_*", BT_CODE_THUNK },
	{ "*_return_thunk", BT_CODE_THUNK },
	{ "srso_safe_ret", BT_CODE_THUNK },
	{ "srso_alias_safe_ret", BT_CODE_THUNK },
	{ "*.cold", BT_CODE_COLD },

	{ "__asan_*", SANITIZER },
	{ "__kasan_*", SANITIZER },
	{ "kasan_*", SANITIZER },
	{ "__tsan_*", SANITIZER },
	{ "__msan_*", SANITIZER },
	{ "__sanitizer_cov_*", SANITIZER },
	{ "__ubsan_handle_*", BT_CODE_REPORT },
	{ "__warn_printk", BT_CODE_REPORT },
	{ "asm_exc_invalid_op", BT_CODE_REPORT },
	{ "lock_acquire", BT_CODE_REPORT },
	{ "lock_release", BT_CODE_REPORT },
	{ "lock_is_held_type", BT_CODE_REPORT },
	{ "lockdep_hardirqs_*", BT_CODE_REPORT },

	{ "asm_sysvec_*", BT_CODE_HARDIRQ },
	{ "irq_entries_start", BT_CODE_HARDIRQ },
	{ "spurious_entries_start", BT_CODE_HARDIRQ },
	{ "asm_exc_nmi", BT_CODE_NMI },
	{ "asm_exc_machine_check", BT_CODE_NMI },
	{ "__do_softirq", BT_CODE_SOFTIRQ },
	{ "handle_softirqs*", BT_CODE_SOFTIRQ },
	{ "irqentry_exit", BT_CODE_IRQ_EXIT },
};

static bool matches(const char *name, size_t length, const char *pattern)
{
	size_t fixed = strlen(pattern) - 1;

	if (*pattern == '*')
		return length >= fixed && !strcmp(name + length - fixed, pattern + 1);
	return pattern[fixed] == '*' ? !strncmp(name, pattern, fixed) : !strcmp(name, pattern);
}

static u16 meaning_of(const struct bt_name *name)
{
	size_t length = strlen(name->name);

	if (!strcmp(name->module, "brtally"))
		return BT_CODE_OWN;
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
		/* Of what a module names, only the compiler's suffixes and prefixes tell. */
		if (*name->module && !(meanings[i].flags & (BT_CODE_PADDING | BT_CODE_COLD)))
			continue;
		if (matches(name->name, length, meanings[i].pattern))
			return meanings[i].flags;
	}
	return 0;
}

void bt_name_of(const struct bt_window *window, u64 version, u64 ip, struct bt_name *name)
{
	*name = (struct bt_name){};
	if (!window->name(window->config.ctx, version, ip, name) || ip - name->start >= name->size)
		*name = (struct bt_name){ .name = "", .module = "" };
}

static struct bt_span look_up(const struct bt_names *names, u64 ip)
{
	struct bt_name name;

	bt_name_of(names->window, names->version, ip, &name);
	if (!name.size)
		return (struct bt_span){ .start = ip, .size = 1, .flags = BT_CODE_UNNAMED };
	return (struct bt_span){
		.start = name.start,
		.size = name.size,
		.flags = meaning_of(&name) | (name.is_report ? BT_CODE_REPORT : 0),
	};
}

static noinline struct bt_span look_through_padding(const struct bt_names *names, u64 ip)
{
	struct bt_span span = look_up(names, ip), function;

	if (!(span.flags & BT_CODE_PADDING) || span.size > MAX_PADDING)
		return span;
	function = look_up(names, span.start + span.size);
	if (function.flags & BT_CODE_UNNAMED)
		return span;
	function.start = span.start;
	function.lead = span.size;
	function.size += span.size;
	return function;
}

struct bt_span bt_span_of(struct bt_names *names, u64 version, u64 ip)
{
	struct bt_span *slot = &names->cache[hash_64(ip >> CACHE_SHIFT, BT_NAMES_BITS)];

	if (version != names->version) {
		memset(names->cache, 0, sizeof(names->cache));
		names->latest.size = 0;
		names->version = version;
	}
	if (bt_span_has(&names->latest, ip))
		return names->latest;
	/* A line of code can hold the end of one function and the start of the next. */
	if (!bt_span_has(slot, ip)) {
		struct bt_span *other = &names->cache[(slot - names->cache) ^ 1];

		if (!bt_span_has(other, ip))
			*other = look_through_padding(names, ip);
		swap(*slot, *other);
	}
	names->latest = *slot;
	return *slot;
}

bool bt_span_begins_at(const struct bt_span *span, u64 ip)
{
	u64 offset = ip - span->start;

	return offset <= span->lead || offset == span->lead + (u64)ENDBR_SIZE;
}
