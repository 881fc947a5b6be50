/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Phrases: what the decoder did with a window of raw trace, kept to do it again at once.
 *
 * Finding where a step ends takes longer than the step, and hot code repeats its trace
 * byte for byte. So a phrase maps the decoder's state and the next bytes to the state
 * after the whole packets among them, and to the cached steps that those made.
 */
#ifndef BRTALLY_DECODE_PT_PHRASE_H
#define BRTALLY_DECODE_PT_PHRASE_H

#include <linux/kernel.h>
#include <linux/types.h>

#include "step.h"

#define BT_PHRASE_BYTES		32
#define BT_PHRASE_STEPS		11

/* All that the meaning of packets depends on, while no step uses the return stack. */
struct bt_phrase_state {
	u64 last_ip;
	u64 flow;		/* 0 if no phrase can start or end here */
};

struct bt_phrase {
	u64 bytes[BT_PHRASE_BYTES / sizeof(u64)];
	struct bt_phrase_state from;
	u32 count;
	u16 next;		/* the phrase that last came after it */
	u16 next_counted;	/* 0 if it is not in that list; itself at the end */
	u8 size;		/* of the whole packets in @bytes */
	u8 nr_steps;
	u16 steps[BT_PHRASE_STEPS];	/* by bt_step_number() */
	struct bt_phrase_state to;
	struct bt_effect effect;
};

/* What has happened since the start of a window that no phrase has. */
struct bt_draft {
	u32 steps[16];		/* their names, with 0 where the stack was emptied */
	unsigned int nr_steps;	/* may be more than were kept */
	bool spoiled;		/* by something that no phrase can repeat */
};

static __always_inline void bt_draft_add(struct bt_draft *draft, u32 name)
{
	draft->steps[draft->nr_steps++ % ARRAY_SIZE(draft->steps)] = name;
}

/* Phrases are numbered from 1. A new one takes the place of the oldest. */
struct bt_phrases {
	struct bt_phrase *phrases;
	u16 *slots;		/* a phrase for each hash */
	u32 slot_mask;
	u16 limit;		/* of the numbers */
	u16 highest;		/* in use */
	u16 newest;
	u16 counted;		/* a list that has all whose count is not 0 */
};

/* Takes at most @size bytes from *@memory. */
void bt_phrases_init(struct bt_phrases *phrases, void **memory, size_t size);

/*
 * Follows phrases from @state and @trace on, until none fits or @size bytes are passed.
 * A window must be readable after those. Returns how many bytes it passed.
 */
size_t bt_phrases_run(struct bt_phrases *phrases, struct bt_phrase_state *state,
		      struct bt_retstack *stack, const u8 *trace, size_t size);

/* Keeps that the first @size bytes of @window led @from one state @to another, if it can. */
void bt_phrases_add(struct bt_phrases *phrases, struct bt_steps *steps,
		    const struct bt_draft *draft, const u8 *window, size_t size,
		    struct bt_phrase_state from, struct bt_phrase_state to);

/* Both return false if @budget ran out first. This moves their counts to their steps. */
bool bt_phrases_flush(struct bt_phrases *phrases, struct bt_steps *steps, long *budget);

/* No phrase may have a count. */
bool bt_phrases_empty(struct bt_phrases *phrases, long *budget);

#endif
