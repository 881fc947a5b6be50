/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of some code means for the history, with a cache, since lookups are slow. */
#ifndef BRTALLY_HISTORY_NAMES_H
#define BRTALLY_HISTORY_NAMES_H

#include <linux/bits.h>
#include <linux/types.h>

#include "window.h"

#define BT_CODE_UNNAMED		BIT(0)
#define BT_CODE_PADDING		BIT(1)
#define BT_CODE_THUNK		BIT(2)
#define BT_CODE_COLD		BIT(3)	/* a part of another function */
#define BT_CODE_OWN		BIT(4)
#define BT_CODE_REPORT		BIT(5)	/* it checks for bugs or reports them */
#define BT_CODE_SANITIZER	BIT(6)	/* such code, whose calls the compiler adds */
#define BT_CODE_HARDIRQ		BIT(7)	/* these three: the context begins here */
#define BT_CODE_NMI		BIT(8)
#define BT_CODE_SOFTIRQ		BIT(9)
#define BT_CODE_IRQ_EXIT	BIT(10)	/* an interrupt's context ends here */

/* A symbol; padding counts as a part of the function after it. Unnamed code is one byte. */
struct bt_span {
	u64 start;
	u32 size;
	u16 lead;		/* the bytes of padding at its start */
	u16 flags;		/* BT_CODE_* */
	u32 strings;		/* where the cache has its name and then its module's; 0 if not */
};

#define BT_NAMES_MIN_MEMORY	(32UL << 10)

struct bt_names {
	const struct bt_window *window;
	u64 version;
	struct bt_span latest;
	struct bt_span *cache;
	unsigned int cache_bits;
	char *strings;
	u32 strings_size, strings_used;
};

static inline bool bt_span_has(const struct bt_span *span, u64 ip)
{
	return ip - span->start < span->size;
}

/* Whether @ip is where calls enter the function. */
bool bt_span_begins_at(const struct bt_span *span, u64 ip);

/* @size is at least BT_NAMES_MIN_MEMORY. */
void bt_names_init(struct bt_names *names, const struct bt_window *window, void *memory,
		   size_t size);

struct bt_span bt_span_of(struct bt_names *names, u64 version, u64 ip);

/* As the window's callback. For code without a name, @name is "" and starts at 0. */
void bt_name_of(struct bt_names *names, u64 version, u64 ip, struct bt_name *name);

#endif
