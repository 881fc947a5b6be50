// SPDX-License-Identifier: GPL-2.0
/* Moves as steps of the cache: the decoder's hot loop, its misses, and replay. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "decoder.h"

/* A state is a node. Its low bits are free for the operation that a step applies to it. */
#define OP_BITS		2

static_assert(OP_BITS + BT_NODE_BITS <= 32 && BT_ETM_LAST_CACHED_OP < BIT(OP_BITS));

/* Bounds the work of one replay. */
#define MAX_STEP_NODES	256
#define BYTES_PER_UNIT	4
#define COST_LOOK_UP	6

#define TOP_BITS	0x8080808080808080ULL
/* The most bytes that one step looks at: seven of atoms and a whole address. */
#define LOOKAHEAD	16

static void learn(struct bt_etm *etm)
{
	struct bt_etm_walk *walk = &etm->walk;

	if (walk->unique || walk->nr_nodes > MAX_STEP_NODES ||
	    (walk->stack && !bt_effect_finish(&walk->effect, walk->stack)))
		return;
	*etm->new_guess = bt_steps_add(&etm->steps, &etm->new_key, walk->node << OP_BITS,
				       &walk->effect);
	etm->graph.budget -= BT_COST_NEW;
	if (!bt_index_room(&etm->steps.index)) {
		etm->upkeep = BT_ETM_UPKEEP_STEPS;
		etm->stats.evictions++;
	}
}

void bt_etm_move_on(struct bt_etm *etm)
{
	etm->walking = !bt_etm_walk(etm, &etm->walk);
	if (!etm->walking)
		learn(etm);
}

/* Walks a move that the cache does not hold. With a @guess, the cache may then keep it. */
static void miss(struct bt_etm *etm, const struct bt_etm_move *move, u32 *guess)
{
	etm->stats.misses++;
	etm->new_guess = guess;
	bt_etm_walk_begin(&etm->walk, move);
	etm->walk.unique = !guess;
	bt_etm_move_on(etm);
}

static struct bt_etm_move move_of(const struct bt_step_key *key)
{
	return (struct bt_etm_move){
		.atoms = key->outcomes,
		.ip = key->ip,
		.op = key->from & (BIT(OP_BITS) - 1),
	};
}

/* Mends a wrong guess, and returns the step. If there is none, it prepares for learn(). */
static noinline u32 look_up(struct bt_etm *etm, u64 atoms, u64 ip, u32 from, u32 *guess)
{
	etm->graph.budget -= COST_LOOK_UP;
	etm->new_key = (struct bt_step_key){ atoms, ip, from };
	*guess = bt_steps_find(&etm->steps, &etm->new_key);
	etm->new_guess = *guess ? NULL : guess;
	return *guess;
}

/* Takes a step of the cache, and returns the next state; or 0 for a miss. */
static __always_inline u32 take_step(struct bt_etm *etm, u64 *context, u64 atoms, u64 ip, u32 from,
				     struct bt_retstack *stack)
{
	struct bt_steps *steps = &etm->steps;
	u32 *guess = bt_steps_guess(steps, context, atoms, ip), name = *guess;
	struct bt_step *step = bt_step(steps, name);

	if (unlikely(!bt_step_matches(step, atoms, ip, from) ||
		     (stack && !bt_effect_fits(step->effect, stack, stack->depth)))) {
		name = look_up(etm, atoms, ip, from, guess);
		if (!name)
			return 0;
		step = bt_step(steps, name);
	}
	bt_steps_count(steps, name, 1);
	if (stack)
		stack->depth = bt_effect_apply(step->effect, stack, stack->depth);
	return step->to;
}

static bool can_cache(const struct bt_etm *etm)
{
	return etm->walk.node && !etm->no_step_cache;
}

void bt_etm_move(struct bt_etm *etm, const struct bt_etm_move *move)
{
	u32 state;

	if (!can_cache(etm) || move->op > BT_ETM_LAST_CACHED_OP) {
		miss(etm, move, NULL);
		return;
	}
	state = take_step(etm, &etm->context, move->atoms, move->ip,
			  etm->walk.node << OP_BITS | move->op, etm->steps.stack);
	if (state)
		etm->walk.node = state >> OP_BITS;
	else
		miss(etm, move, etm->new_guess);
}

/*
 * Takes cached steps from @at on, until @end, a packet of another kind, or a miss,
 * for which it leaves the key and the guess in @etm. Returns where it stopped.
 *
 * One step is up to seven atom packets, which have their two top bits set, and the
 * target address after them, if any. Finding it takes no branch.
 */
static __always_inline const u8 *run(struct bt_etm *etm, const u8 *at, const u8 *end,
				     struct bt_retstack *stack)
{
	struct bt_etm_history *history = &etm->reader.parser.state.history;
	u32 state = etm->walk.node << OP_BITS;
	u64 context = etm->context;

	do {
		u64 word = get_unaligned_le64(at), payload, atoms, has_ip, ip;
		unsigned long bits = __ffs64((~(word & word << 1) & TOP_BITS) | BIT_ULL(63)) - 7;
		unsigned int form = (u8)((word >> bits) - BT_ETM_FIRST_TARGET);
		const struct bt_etm_recipe *recipe;
		u32 next;

		atoms = word & (BIT_ULL(bits) - 1);
		at += bits / BITS_PER_BYTE;
		payload = get_unaligned_le64(at + 1);
		recipe = bt_etm_recipe(min_t(unsigned int, form, BT_ETM_NR_FORMS - 1), payload);
		if (unlikely(!(bits | recipe->size)))
			break;
		at += recipe->size;
		has_ip = recipe->unmoved - 1ULL;
		ip = bt_etm_expand(history, recipe, payload) & has_ip;

		next = take_step(etm, &context, atoms, ip, state | (BT_ETM_OP_TARGET & has_ip),
				 stack);
		if (!next)
			break;
		state = next;
	} while (at < end);

	etm->context = context;
	etm->walk.node = state >> OP_BITS;
	return at;
}

static noinline const u8 *run_without_stack(struct bt_etm *etm, const u8 *at, const u8 *end)
{
	return run(etm, at, end, NULL);
}

static noinline const u8 *run_with_stack(struct bt_etm *etm, const u8 *at, const u8 *end)
{
	return run(etm, at, end, &etm->stack);
}

size_t bt_etm_run(struct bt_etm *etm, const u8 *trace, size_t size)
{
	size_t allowed = min_t(size_t, etm->graph.budget, size) * BYTES_PER_UNIT;
	const u8 *end;

	if (size < LOOKAHEAD || !can_cache(etm))
		return 0;
	end = trace + min(allowed, size - LOOKAHEAD + 1);
	etm->new_guess = NULL;
	if (etm->steps.stack)
		size = run_with_stack(etm, trace, end) - trace;
	else
		size = run_without_stack(etm, trace, end) - trace;
	if (!size)
		return 0;
	bt_etm_reader_pass(&etm->reader, trace, size);
	if (etm->new_guess) {
		const struct bt_etm_move move = move_of(&etm->new_key);

		miss(etm, &move, etm->new_guess);
	}
	etm->graph.budget -= DIV_ROUND_UP(size, BYTES_PER_UNIT);
	return size;
}

bool bt_etm_replay(struct bt_etm *etm)
{
	struct bt_steps *steps = &etm->steps;
	struct bt_retstack stack;
	struct bt_etm_walk walk = { .replay = true, .stack = steps->stack ? &stack : NULL };

	while (steps->counted) {
		struct bt_step *step = bt_step(steps, steps->counted);
		const struct bt_etm_move move = move_of(&step->key);

		if (etm->graph.budget <= 0)
			return false;
		if (walk.stack)
			bt_retstack_for(&stack, step->effect);
		walk.node = step->key.from >> OP_BITS;
		walk.weight = step->count;
		bt_etm_walk_begin(&walk, &move);
		bt_etm_walk(etm, &walk);
		step->count = 0;
		steps->counted = step->next_counted;
	}
	etm->replayed_at = etm->reader.offset;
	return true;
}
