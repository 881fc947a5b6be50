// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "step.h"

#define GUESSES_PER_STEP	2
#define MAX_STEPS		BIT(24)
/* Steps can differ only deep in the stack. Older ones than this are made anew. */
#define MAX_VARIANTS		16

static_assert(sizeof(struct bt_step) == 32 && sizeof(struct bt_effect) == 32);

void bt_steps_init(struct bt_steps *steps, void **memory, size_t size, struct bt_retstack *stack)
{
	size_t nr, nr_guesses;

	steps->stack = stack;
	steps->step_size = sizeof(struct bt_step) + (stack ? sizeof(struct bt_effect) : 0);
	nr = (size - 4 * SMP_CACHE_BYTES) /
	     (steps->step_size + BT_INDEX_ITEM_SIZE + GUESSES_PER_STEP * sizeof(u32));
	nr = min_t(size_t, nr, MAX_STEPS);
	nr_guesses = min(rounddown_pow_of_two(nr * GUESSES_PER_STEP), BIT(BT_GUESS_BITS));

	steps->steps = bt_carve(memory, nr * steps->step_size);
	steps->guesses = bt_carve(memory, nr_guesses * sizeof(*steps->guesses));
	steps->guess_mask = nr_guesses - 1;
	bt_index_init(&steps->index, memory, nr);
}

static u32 key_hash(const struct bt_step_key *key)
{
	return bt_hash(key->outcomes + rol64(key->ip, 20), key->from);
}

/* A step that uses the stack is filed under the stack's top as well. */
static u32 with_top(u32 hash, u16 top)
{
	return hash + (u32)top * GOLDEN_RATIO_32;
}

static __always_inline u32 find(const struct bt_steps *steps, const struct bt_step_key *key,
				u32 hash)
{
	const struct bt_retstack *stack = steps->stack;
	unsigned int tries = MAX_VARIANTS;
	u32 id = 0;

	while (tries-- && (id = bt_index_find(&steps->index, hash, id))) {
		const struct bt_step *step = bt_step(steps, id * steps->step_size);

		if (step->key.outcomes == key->outcomes && step->key.ip == key->ip &&
		    step->key.from == key->from &&
		    (!stack || bt_effect_fits(step->effect, stack, stack->depth)))
			return id * steps->step_size;
	}
	return 0;
}

u32 bt_steps_find(const struct bt_steps *steps, const struct bt_step_key *key)
{
	u32 hash = key_hash(key), name = find(steps, key, hash);

	if (!name && steps->stack_used)
		name = find(steps, key, with_top(hash, bt_retstack_top(steps->stack)));
	return name;
}

u32 bt_steps_add(struct bt_steps *steps, const struct bt_step_key *key, u32 to,
		 const struct bt_effect *effect)
{
	u32 hash = with_top(key_hash(key), effect->used[BT_MAX_USED - 1]);
	u32 name = bt_index_add(&steps->index, hash) * steps->step_size;
	struct bt_step *step = bt_step(steps, name);

	step->key = *key;
	step->to = to;
	if (steps->stack) {
		step->effect[0] = *effect;
		steps->stack_used |= effect->nr_used > 0;
	}
	return name;
}

bool bt_steps_empty(struct bt_steps *steps, long *budget)
{
	while (steps->index.nr) {
		if (*budget <= 0)
			return false;
		--*budget;
		/* Guesses may still name it. */
		bt_step(steps, bt_index_pop(&steps->index) * steps->step_size)->key.from = 0;
	}
	return true;
}
