// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "pt_phrase.h"

#define SLOTS_PER_PHRASE	8
#define SLOT_BITS		18	/* at most */
#define COST_FLUSH		3

static_assert(sizeof(struct bt_phrase) == 128);

void bt_phrases_init(struct bt_phrases *phrases, void **memory, size_t size)
{
	size_t nr = (size - 2 * SMP_CACHE_BYTES) /
		    (sizeof(struct bt_phrase) + SLOTS_PER_PHRASE * sizeof(u16));
	size_t nr_slots = min(rounddown_pow_of_two(nr * SLOTS_PER_PHRASE), BIT(SLOT_BITS));

	nr = (size - 2 * SMP_CACHE_BYTES - nr_slots * sizeof(u16)) / sizeof(struct bt_phrase);
	phrases->limit = min_t(size_t, nr, U16_MAX);
	phrases->phrases = bt_carve(memory, phrases->limit * sizeof(struct bt_phrase));
	phrases->slots = bt_carve(memory, nr_slots * sizeof(u16));
	phrases->slot_mask = nr_slots - 1;
}

static __always_inline u64 word(const u8 *window, unsigned int nr)
{
	return get_unaligned_le64(window + nr * sizeof(u64));
}

static __always_inline u16 *slot_of(const struct bt_phrases *phrases, const u8 *window, u64 flow)
{
	u64 sum = word(window, 0) + flow * GOLDEN_RATIO_64 + rol64(word(window, 1), 13);

	sum += rol64(word(window, 2), 27) + rol64(word(window, 3), 42);
	return &phrases->slots[hash_64(sum, SLOT_BITS) & phrases->slot_mask];
}

static __always_inline bool matches(const struct bt_phrase *phrase, const u8 *window,
				    struct bt_phrase_state state)
{
	return phrase->bytes[3] == word(window, 3) && phrase->bytes[2] == word(window, 2) &&
	       phrase->bytes[1] == word(window, 1) && phrase->bytes[0] == word(window, 0) &&
	       phrase->from.flow == state.flow && phrase->from.last_ip == state.last_ip;
}

static void list(struct bt_phrases *phrases, struct bt_phrase *phrase)
{
	u16 number = phrase - phrases->phrases;

	if (phrase->next_counted)
		return;
	phrase->next_counted = phrases->counted ?: number;
	phrases->counted = number;
}

size_t bt_phrases_run(struct bt_phrases *phrases, struct bt_phrase_state *state,
		      struct bt_retstack *stack, const u8 *trace, size_t size)
{
	/* The unused first phrase stands for the one before. */
	struct bt_phrase *all = phrases->phrases, *before = all;
	unsigned int depth = stack ? stack->depth : 0;
	const u8 *at = trace, *end = trace + size;
	struct bt_phrase_state now = *state;

	do {
		/* This guess needs no bytes, so the CPU can run ahead on it. */
		struct bt_phrase *phrase = &all[before->next];

		if (unlikely(!matches(phrase, at, now))) {
			u16 number = *slot_of(phrases, at, now.flow);

			phrase = &all[number];
			if (unlikely(!matches(phrase, at, now)))
				break;
			before->next = number;
		}
		at += phrase->size;
		now = phrase->to;
		if (unlikely(!phrase->count++))
			list(phrases, phrase);
		if (stack)
			depth = bt_effect_apply(&phrase->effect, stack, depth);
		before = phrase;
	} while (at < end);

	if (stack)
		stack->depth = depth;
	*state = now;
	return at - trace;
}

static void hand_down(struct bt_phrase *phrase, struct bt_steps *steps)
{
	for (unsigned int i = 0; phrase->count && i < phrase->nr_steps; i++)
		bt_steps_count(steps, phrase->steps[i] * steps->step_size, phrase->count);
	phrase->count = 0;
}

/* What the steps of @draft have just done to the stack. Returns false if no effect can tell. */
static bool join_effects(struct bt_effect *whole, const struct bt_steps *steps,
			 const struct bt_draft *draft)
{
	int nr_pushed = 0, nr_popped = 0, growth = 0, peak = 0;

	for (unsigned int i = 0; i < draft->nr_steps; i++) {
		const struct bt_effect *part = bt_step(steps, draft->steps[i])->effect;

		if (!draft->steps[i]) {
			nr_popped = BT_RETSTACK_SIZE;
			nr_pushed = 0;
			continue;
		}
		peak = max(peak, growth + part->peak);
		growth += part->nr_pushed - part->nr_popped;
		nr_popped += max(part->nr_popped - nr_pushed, 0);
		nr_pushed = max(nr_pushed - part->nr_popped, 0);
		nr_pushed += part->nr_pushed;
	}
	*whole = (struct bt_effect){ .nr_popped = nr_popped, .nr_pushed = nr_pushed, .peak = peak };
	return peak <= BT_MAX_PEAK && bt_effect_finish(whole, steps->stack);
}

/* Only a large cache has steps that 16 bits cannot name, and those came last. */
static bool can_list(const struct bt_draft *draft, const struct bt_steps *steps)
{
	u32 names = 0;

	if (draft->nr_steps > BT_PHRASE_STEPS)
		return false;
	for (unsigned int i = 0; i < draft->nr_steps; i++)
		names |= draft->steps[i];
	return bt_step_number(steps, names) <= U16_MAX;
}

void bt_phrases_add(struct bt_phrases *phrases, struct bt_steps *steps,
		    const struct bt_draft *draft, const u8 *window, size_t size,
		    struct bt_phrase_state from, struct bt_phrase_state to)
{
	struct bt_effect effect = {};
	struct bt_phrase *phrase;

	if (!to.flow || !can_list(draft, steps) ||
	    (steps->stack && !join_effects(&effect, steps, draft)))
		return;
	phrases->newest = phrases->newest + 1 < phrases->limit ? phrases->newest + 1 : 1;
	phrases->highest = max(phrases->highest, phrases->newest);
	phrase = &phrases->phrases[phrases->newest];
	hand_down(phrase, steps);

	memcpy(phrase->bytes, window, sizeof(phrase->bytes));
	phrase->from = from;
	phrase->to = to;
	phrase->size = size;
	phrase->effect = effect;
	phrase->nr_steps = 0;
	for (unsigned int i = 0; i < draft->nr_steps; i++) {
		if (draft->steps[i])
			phrase->steps[phrase->nr_steps++] = bt_step_number(steps, draft->steps[i]);
	}
	*slot_of(phrases, window, from.flow) = phrases->newest;
}

bool bt_phrases_flush(struct bt_phrases *phrases, struct bt_steps *steps, long *budget)
{
	while (phrases->counted) {
		struct bt_phrase *phrase = &phrases->phrases[phrases->counted];

		if (*budget <= 0)
			return false;
		*budget -= COST_FLUSH;
		hand_down(phrase, steps);
		if (phrase->next_counted == phrases->counted)
			phrases->counted = 0;
		else
			phrases->counted = phrase->next_counted;
		phrase->next_counted = 0;
	}
	return true;
}

bool bt_phrases_empty(struct bt_phrases *phrases, long *budget)
{
	phrases->newest = 0;
	for (; phrases->highest; phrases->highest--) {
		if (*budget <= 0)
			return false;
		--*budget;
		phrases->phrases[phrases->highest].from.flow = 0;
	}
	return true;
}
