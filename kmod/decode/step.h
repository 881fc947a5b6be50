/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The step cache: an automaton, built as it is needed, that takes the flow from one
 * state to the next over a few packets at once. It only counts how often each step
 * was taken. Its user turns that into counts of nodes, by replaying the step.
 */
#ifndef BRTALLY_DECODE_STEP_H
#define BRTALLY_DECODE_STEP_H

#include <linux/bitops.h>
#include <linux/types.h>

#include "index.h"
#include "retstack.h"

struct bt_step_key {
	u64 outcomes;		/* of conditional branches, as the trace gives them */
	u64 ip;
	u32 from;		/* the state before, and what @ip means; never 0 */
} __packed __aligned(4);

struct bt_step {
	struct bt_step_key key;
	u32 to;
	u32 count;		/* the user must flush before this can wrap */
	u32 next_counted;
	struct bt_effect effect[];	/* only if the cache keeps a return stack */
};

#define BT_GUESS_BITS	18	/* at most */

/* Steps are named by their offset in @steps, which is never 0. */
struct bt_steps {
	void *steps;
	/*
	 * Guesses at the step for some stretch of trace. They are found without the
	 * state, so the CPU can look up many at once, and are checked before use.
	 */
	u32 *guesses;
	u32 guess_mask;
	u32 step_size;
	u32 counted;		/* a list of the steps whose count is not 0 */
	struct bt_index index;
	struct bt_retstack *stack;	/* NULL without return compression */
	bool stack_used;		/* by any step so far */
};

/* Takes at most @size bytes from *@memory. */
void bt_steps_init(struct bt_steps *steps, void **memory, size_t size, struct bt_retstack *stack);

static inline struct bt_step *bt_step(const struct bt_steps *steps, u32 name)
{
	return steps->steps + name;
}

/* A shorter name: the step's place in the array. */
static inline u32 bt_step_number(const struct bt_steps *steps, u32 name)
{
	return name >> __ffs(steps->step_size);
}

/* A guess goes by a move and the one before, whose hash is @context. */
static __always_inline u32 *bt_steps_guess(const struct bt_steps *steps, u64 *context, u64 outcomes,
					   u64 ip)
{
	u64 hash = (outcomes + rol64(ip, 32)) * GOLDEN_RATIO_64, both = hash + *context * 2;

	*context = hash;
	return &steps->guesses[both >> (64 - BT_GUESS_BITS) & steps->guess_mask];
}

static __always_inline bool bt_step_matches(const struct bt_step *step, u64 outcomes, u64 ip,
					    u32 from)
{
	return step->key.from == from && step->key.outcomes == outcomes && step->key.ip == ip;
}

/* The step with @key that fits the stack, or 0. */
u32 bt_steps_find(const struct bt_steps *steps, const struct bt_step_key *key);

/* The step is not counted yet. There must be room in the index. */
u32 bt_steps_add(struct bt_steps *steps, const struct bt_step_key *key, u32 to,
		 const struct bt_effect *effect);

static __always_inline void bt_steps_count(struct bt_steps *steps, u32 name, u32 count)
{
	struct bt_step *step = bt_step(steps, name);

	if (unlikely(!step->count)) {
		step->next_counted = steps->counted;
		steps->counted = name;
	}
	step->count += count;
}

/* Returns false if @budget ran out first. No step may have a count. */
bool bt_steps_empty(struct bt_steps *steps, long *budget);

#endif
