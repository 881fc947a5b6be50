// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "names.h"
#include "view/function.h"

/* A direct call may skip the ENDBR at the start of a function. */
#define ENDBR_SIZE	4
#define MAX_PADDING	256
#define CACHE_SHIFT	6
/* The cache is emptied at each new version. */
#define MAX_MEMORY	((size_t)512 << 10)

#define SANITIZER	(BT_CODE_SANITIZER | BT_CODE_REPORT)

/* The kernel's own functions. A '*' at the end of a pattern stands for anything. */
static const struct {
	const char *pattern;
	u16 flags;
} meanings[] = {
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
	{ "irqentry_exit_to_user_mode", BT_CODE_IRQ_EXIT },
	{ "preempt_schedule_irq", BT_CODE_IRQ_EXIT },
};

static bool matches(const char *name, const char *pattern)
{
	size_t fixed = strlen(pattern) - 1;

	return pattern[fixed] == '*' ? !strncmp(name, pattern, fixed) : !strcmp(name, pattern);
}

static u16 meaning_of(const struct bt_name *name)
{
	const char *suffix = strrchr(name->name, '.');

	if (!strcmp(name->module, "brtally"))
		return BT_CODE_OWN;
	if (bt_padding_prefix(name->name))
		return BT_CODE_PADDING;
	if (bt_is_thunk(name->name, name->module))
		return BT_CODE_THUNK;
	if (suffix && !strcmp(suffix, ".cold"))
		return BT_CODE_COLD;
	for (size_t i = 0; !*name->module && i < ARRAY_SIZE(meanings); i++) {
		if (matches(name->name, meanings[i].pattern))
			return meanings[i].flags;
	}
	return 0;
}

static void forget(struct bt_names *names)
{
	memset(names->cache, 0, sizeof(*names->cache) << names->cache_bits);
	names->latest.size = 0;
	names->strings_used = 1;
}

void bt_names_init(struct bt_names *names, const struct bt_window *window, void *memory,
		   size_t size)
{
	size_t cache_size;

	size = min(size, MAX_MEMORY);
	names->window = window;
	names->version = 0;
	names->cache = memory;
	names->cache_bits = __fls(size / 2 / sizeof(*names->cache));
	cache_size = sizeof(*names->cache) << names->cache_bits;
	names->strings = memory + cache_size;
	names->strings_size = size - cache_size;
	forget(names);
}

static void ask(const struct bt_names *names, u64 ip, struct bt_name *name)
{
	const struct bt_window *window = names->window;

	*name = (struct bt_name){};
	if (!window->name(window->config.ctx, names->version, ip, name) ||
	    ip - name->start >= name->size)
		*name = (struct bt_name){ .name = "", .module = "" };
}

static u32 keep_strings(struct bt_names *names, const struct bt_name *name)
{
	size_t name_size = strlen(name->name) + 1, size = name_size + strlen(name->module) + 1;
	u32 at;

	if (size >= names->strings_size)
		return 0;
	if (size > names->strings_size - names->strings_used)
		forget(names);
	at = names->strings_used;
	memcpy(names->strings + at, name->name, name_size);
	memcpy(names->strings + at + name_size, name->module, size - name_size);
	names->strings_used += size;
	return at;
}

static noinline struct bt_span look_up(struct bt_names *names, u64 ip)
{
	struct bt_name name;
	u32 lead = 0;

	ask(names, ip, &name);
	if (name.size <= MAX_PADDING && (meaning_of(&name) & BT_CODE_PADDING)) {
		lead = name.size;
		ask(names, name.start + name.size, &name);
	}
	if (!name.size)
		return (struct bt_span){ .start = ip, .size = 1, .flags = BT_CODE_UNNAMED };
	return (struct bt_span){
		.start = name.start - lead,
		.size = name.size + lead,
		.lead = lead,
		.flags = meaning_of(&name) | (name.is_report ? BT_CODE_REPORT : 0),
		.strings = keep_strings(names, &name),
	};
}

struct bt_span bt_span_of(struct bt_names *names, u64 version, u64 ip)
{
	/* A line of code can hold the end of one function and the start of the next. */
	struct bt_span *pair = &names->cache[2 * hash_64(ip >> CACHE_SHIFT, names->cache_bits - 1)];

	if (version != names->version) {
		forget(names);
		names->version = version;
	}
	if (bt_span_has(&names->latest, ip))
		return names->latest;
	if (!bt_span_has(&pair[0], ip)) {
		struct bt_span span = bt_span_has(&pair[1], ip) ? pair[1] : look_up(names, ip);

		pair[1] = pair[0];
		pair[0] = span;
	}
	names->latest = pair[0];
	return pair[0];
}

void bt_name_of(struct bt_names *names, u64 version, u64 ip, struct bt_name *name)
{
	struct bt_span span = bt_span_of(names, version, ip);
	const char *strings = names->strings + span.strings;

	if (!span.strings || ip - span.start < span.lead) {
		ask(names, ip, name);
		return;
	}
	*name = (struct bt_name){
		.start = span.start + span.lead,
		.size = span.size - span.lead,
		.name = strings,
		.module = strings + strlen(strings) + 1,
		.is_report = span.flags & BT_CODE_REPORT,
	};
}

bool bt_span_begins_at(const struct bt_span *span, u64 ip)
{
	u64 offset = ip - span->start;

	return offset <= span->lead || offset == span->lead + (u64)ENDBR_SIZE;
}
