/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stack behind return compression, and what a step does to it.
 *
 * It only has to have the CPU's stack on its top, so it may hold more.
 */
#ifndef BRTALLY_DECODE_RETSTACK_H
#define BRTALLY_DECODE_RETSTACK_H

#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#define BT_RETSTACK_SIZE	128
#define BT_RETSTACK_KEPT	64	/* of a full stack; as many as the CPU has */
#define BT_MAX_USED		8
#define BT_MAX_PUSHED		6
#define BT_MAX_PEAK		(BT_RETSTACK_KEPT / 2)

/* Entries are numbers from bt_graph_return(). The margins spare bounds checks. */
struct bt_retstack {
	unsigned int depth;
	u16 slots[BT_MAX_USED + BT_RETSTACK_SIZE + BT_MAX_PUSHED];
};

struct bt_effect {
	u16 used[BT_MAX_USED];		/* the top that the step returns to, after zeros */
	u16 pushed[BT_MAX_PUSHED];
	u8 nr_used;
	u8 nr_popped;			/* more, if a return was not compressed */
	u8 nr_pushed;
	u8 peak;			/* the most by which the stack grows on the way */
};

static inline u16 *bt_retstack_entries(struct bt_retstack *stack)
{
	return stack->slots + BT_MAX_USED;
}

/* 0 if the stack is empty. */
static inline u16 bt_retstack_top(const struct bt_retstack *stack)
{
	return stack->slots[BT_MAX_USED + stack->depth - 1];
}

/* Forgets the oldest entries if @more would not fit on @depth. Returns the new depth. */
static __always_inline unsigned int bt_retstack_reserve(struct bt_retstack *stack,
							unsigned int depth, unsigned int more)
{
	const unsigned int dropped = BT_RETSTACK_SIZE - BT_RETSTACK_KEPT;
	u16 *entries = bt_retstack_entries(stack);

	if (likely(depth + more <= BT_RETSTACK_SIZE))
		return depth;
	memcpy(entries, entries + dropped, BT_RETSTACK_KEPT * sizeof(*entries));
	return depth - dropped;
}

/*
 * A walk pushes and pops with these, which add to its @effect and to the @growth of
 * the stack since it began. They return false if no effect can describe the walk.
 */
static inline bool bt_retstack_push(struct bt_retstack *stack, u16 entry, struct bt_effect *effect,
				    int *growth)
{
	stack->depth = bt_retstack_reserve(stack, stack->depth, 1);
	bt_retstack_entries(stack)[stack->depth++] = entry;
	effect->nr_pushed++;
	if (++*growth > effect->peak)
		effect->peak = *growth;
	return *growth <= BT_MAX_PEAK;
}

/* The walk depends on the entry only if it @uses it. */
static __always_inline bool bt_retstack_pop(struct bt_retstack *stack, bool uses,
					    struct bt_effect *effect, int *growth)
{
	bool fits = true;

	if (effect->nr_pushed) {
		effect->nr_pushed--;
	} else {
		effect->nr_popped++;
		if (uses && effect->nr_used == BT_MAX_USED)
			fits = false;
		else if (uses)
			effect->used[BT_MAX_USED - ++effect->nr_used] = bt_retstack_top(stack);
	}
	--*growth;
	stack->depth -= !!stack->depth;
	return fits;
}

/* Completes @effect once the walk has ended. */
static inline bool bt_effect_finish(struct bt_effect *effect, struct bt_retstack *stack)
{
	if (effect->nr_pushed > BT_MAX_PUSHED)
		return false;
	memcpy(effect->pushed, bt_retstack_entries(stack) + stack->depth - effect->nr_pushed,
	       sizeof(effect->pushed));
	return true;
}

/* Makes @stack the least on which a step with @effect can be replayed. */
static inline void bt_retstack_for(struct bt_retstack *stack, const struct bt_effect *effect)
{
	memset(stack->slots, 0, BT_MAX_USED * sizeof(*stack->slots));
	stack->depth = effect->nr_used;
	for (unsigned int i = 0; i < stack->depth; i++)
		bt_retstack_entries(stack)[i] = effect->used[BT_MAX_USED - stack->depth + i];
}

/* Whether a step with @effect would go the same way on @stack, at @depth. */
static __always_inline bool bt_effect_fits(const struct bt_effect *effect,
					   const struct bt_retstack *stack, unsigned int depth)
{
	static const u16 masks[2 * BT_MAX_USED] = {
		[BT_MAX_USED ... 2 * BT_MAX_USED - 1] = 0xffff
	};
	const u16 *mask = masks + effect->nr_used, *top = stack->slots + depth;

	return (get_unaligned_le64(top + 4) & get_unaligned_le64(mask + 4)) ==
		get_unaligned_le64(effect->used + 4) &&
	       (get_unaligned_le64(top) & get_unaligned_le64(mask)) ==
		get_unaligned_le64(effect->used);
}

/* Returns the new depth. */
static __always_inline unsigned int bt_effect_apply(const struct bt_effect *effect,
						    struct bt_retstack *stack, unsigned int depth)
{
	depth = bt_retstack_reserve(stack, depth, effect->peak);
	depth = max_t(int, depth - effect->nr_popped, 0);
	memcpy(bt_retstack_entries(stack) + depth, effect->pushed, sizeof(effect->pushed));
	return depth + effect->nr_pushed;
}

#endif
