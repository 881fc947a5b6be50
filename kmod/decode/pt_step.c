// SPDX-License-Identifier: GPL-2.0
/* Moves as steps of the cache: the decoder's hot loop, its misses, and replay. */
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "pt_decoder.h"

/*
 * A state is a node and the outcomes that wait for a deferred TIP, with a stop
 * bit. Its low bits are free for the operation that a step applies to it.
 */
#define OP_BITS		4
#define WAITING_BITS	7
#define NODE_SHIFT	(OP_BITS + WAITING_BITS)

static_assert(NODE_SHIFT + BT_NODE_BITS <= 32 && BT_OP_ABORT < BIT(OP_BITS));

/* Bounds the work of one replay. */
#define MAX_STEP_NODES	128
#define COST_LOOK_UP	6

#define U48_MAX		GENMASK_ULL(47, 0)
#define EACH_BYTE(x)	((x) * 0x0101010101010101ULL)

/* A packet that can end a step, and how it makes the last IP from the eight bytes after it. */
struct ending {
	u64 take;		/* the bits of those */
	u64 sign;		/* the one of them to extend, if any */
	u64 replace;		/* the bits of the last IP that go */
	s32 has_ip;		/* -1 or 0 */
	u16 op;
	u16 size;
};

#define IP_16		.has_ip = -1, .size = 3, .take = U16_MAX, .replace = U16_MAX
#define IP_32		.has_ip = -1, .size = 5, .take = U32_MAX, .replace = U32_MAX
#define IP_48		.has_ip = -1, .size = 7, .take = U48_MAX, .replace = U48_MAX
#define IP_SIGNED_48	.has_ip = -1, .size = 7, .take = U48_MAX, .replace = U64_MAX, \
			.sign = BIT_ULL(47)
#define IP_64		.has_ip = -1, .size = 9, .take = U64_MAX, .replace = U64_MAX

/* By first byte. Any other packet has size 0, so the step ends before it. */
static const struct ending endings[256] = {
	[BT_PT_OP_TIP | BT_PT_IP_16 << 5] = { IP_16, .op = BT_OP_BRANCH },
	[BT_PT_OP_TIP | BT_PT_IP_32 << 5] = { IP_32, .op = BT_OP_BRANCH },
	[BT_PT_OP_TIP | BT_PT_IP_SIGNED_48 << 5] = { IP_SIGNED_48, .op = BT_OP_BRANCH },
	[BT_PT_OP_TIP | BT_PT_IP_48 << 5] = { IP_48, .op = BT_OP_BRANCH },
	[BT_PT_OP_TIP | BT_PT_IP_64 << 5] = { IP_64, .op = BT_OP_BRANCH },
	[BT_PT_OP_PGE | BT_PT_IP_16 << 5] = { IP_16, .op = BT_OP_ENABLE },
	[BT_PT_OP_PGE | BT_PT_IP_32 << 5] = { IP_32, .op = BT_OP_ENABLE },
	[BT_PT_OP_PGE | BT_PT_IP_SIGNED_48 << 5] = { IP_SIGNED_48, .op = BT_OP_ENABLE },
	[BT_PT_OP_PGE | BT_PT_IP_48 << 5] = { IP_48, .op = BT_OP_ENABLE },
	[BT_PT_OP_PGE | BT_PT_IP_64 << 5] = { IP_64, .op = BT_OP_ENABLE },
	[BT_PT_OP_PGD | BT_PT_IP_16 << 5] = { IP_16, .op = BT_OP_LEAVE },
	[BT_PT_OP_PGD | BT_PT_IP_32 << 5] = { IP_32, .op = BT_OP_LEAVE },
	[BT_PT_OP_PGD | BT_PT_IP_SIGNED_48 << 5] = { IP_SIGNED_48, .op = BT_OP_LEAVE },
	[BT_PT_OP_PGD | BT_PT_IP_48 << 5] = { IP_48, .op = BT_OP_LEAVE },
	[BT_PT_OP_PGD | BT_PT_IP_64 << 5] = { IP_64, .op = BT_OP_LEAVE },
	[BT_PT_OP_FUP | BT_PT_IP_16 << 5] = { IP_16, .op = BT_OP_INTERRUPT },
	[BT_PT_OP_FUP | BT_PT_IP_32 << 5] = { IP_32, .op = BT_OP_INTERRUPT },
	[BT_PT_OP_FUP | BT_PT_IP_SIGNED_48 << 5] = { IP_SIGNED_48, .op = BT_OP_INTERRUPT },
	[BT_PT_OP_FUP | BT_PT_IP_48 << 5] = { IP_48, .op = BT_OP_INTERRUPT },
	[BT_PT_OP_FUP | BT_PT_IP_64 << 5] = { IP_64, .op = BT_OP_INTERRUPT },
	[BT_PT_OP_PGD] = { .op = BT_OP_DISABLE, .size = 1 },
	[BT_PT_OP_TSC] = { .size = 8 },
	[BT_PT_OP_MTC] = { .size = 2 },
};

/* 0 if the flow is in no state that the cache can name. */
static u32 get_state(const struct bt_pt_walk *walk)
{
	u32 stop = BIT(walk->nr_bits), waiting = 0;

	if (unlikely(walk->nr_bits)) {
		if (walk->nr_bits >= WAITING_BITS)
			return 0;
		waiting = stop | (walk->bits & (stop - 1));
	}
	return walk->node << NODE_SHIFT | waiting << OP_BITS;
}

static void set_state(struct bt_pt_walk *walk, u32 state)
{
	walk->node = state >> NODE_SHIFT;
	walk->bits = state >> OP_BITS & (BIT(WAITING_BITS) - 1);
	walk->nr_bits = __fls(walk->bits | 1);
}

struct bt_phrase_state bt_pt_get_state(const struct bt_pt *pt)
{
	u32 state = pt->walk.node && !pt->parser.item_size && !pt->config.no_step_cache ?
		    get_state(&pt->walk) : 0;

	return (struct bt_phrase_state){
		.last_ip = pt->parser.last_ip,
		.flow = state ? (u64)pt->events.all << 32 | state : 0,
	};
}

void bt_pt_set_state(struct bt_pt *pt, struct bt_phrase_state state)
{
	pt->parser.last_ip = state.last_ip;
	pt->events.all = state.flow >> 32;
	set_state(&pt->walk, state.flow);
}

static void learn(struct bt_pt *pt)
{
	struct bt_pt_walk *walk = &pt->walk;
	struct bt_effect *effect = &walk->effect;
	u32 to = get_state(walk);

	if (walk->unique || !to || walk->nr_nodes > MAX_STEP_NODES ||
	    (walk->stack && !bt_effect_finish(effect, walk->stack)))
		return;
	*pt->new_guess = bt_steps_add(&pt->steps, &pt->new_key, to, effect);
	pt->graph.budget -= BT_COST_NEW;
	if (!bt_index_room(&pt->steps.index)) {
		pt->upkeep = BT_UPKEEP_STEPS;
		pt->stats.evictions++;
	}
}

void bt_pt_move_on(struct bt_pt *pt)
{
	pt->walking = !bt_pt_walk(pt, &pt->walk);
	if (pt->walking)
		return;
	if (!pt->walk.node)
		pt->events.phase = BT_PHASE_LOST;
	else
		learn(pt);
}

/* Walks a move that the cache does not hold. With a @guess, the cache may then keep it. */
static void miss(struct bt_pt *pt, const struct bt_pt_move *move, u32 *guess)
{
	pt->stats.misses++;
	pt->draft.spoiled = true;
	pt->new_guess = guess;
	bt_pt_walk_begin(&pt->walk, move);
	pt->walk.unique = !guess;
	bt_pt_move_on(pt);
}

/* Mends a wrong guess, and returns the step. If there is none, it prepares for learn(). */
static noinline u32 look_up(struct bt_pt *pt, u64 tnts, u64 ip, u32 from, u32 *guess)
{
	pt->graph.budget -= COST_LOOK_UP;
	pt->new_key = (struct bt_step_key){ tnts, ip, from };
	*guess = bt_steps_find(&pt->steps, &pt->new_key);
	pt->new_guess = *guess ? NULL : guess;
	return *guess;
}

void bt_pt_move(struct bt_pt *pt, const struct bt_pt_move *move)
{
	struct bt_steps *steps = &pt->steps;
	struct bt_retstack *stack = steps->stack;
	u32 state = get_state(&pt->walk), *guess;
	struct bt_step *step;

	if (!state || pt->config.no_step_cache ||
	    move->mode != pt->graph.nodes[pt->walk.node].place.mode) {
		miss(pt, move, NULL);
		return;
	}
	guess = bt_steps_guess(steps, &pt->context, move->tnts, move->ip + move->op);
	step = bt_step(steps, *guess);
	if (!bt_step_matches(step, move->tnts, move->ip, state | move->op) ||
	    (stack && !bt_effect_fits(step->effect, stack, stack->depth))) {
		if (!look_up(pt, move->tnts, move->ip, state | move->op, guess)) {
			miss(pt, move, guess);
			return;
		}
		step = bt_step(steps, *guess);
	}
	bt_steps_count(steps, *guess, 1);
	bt_draft_add(&pt->draft, *guess);
	if (stack)
		stack->depth = bt_effect_apply(step->effect, stack, stack->depth);
	set_state(&pt->walk, step->to);
}

/* In even bytes: has bit 0 set in the byte after the first BT_PT_ESCAPE, and in none before. */
static __always_inline u64 after_escape(u64 bytes)
{
	return ((bytes ^ ~EACH_BYTE(BT_PT_ESCAPE)) + EACH_BYTE(1)) & EACH_BYTE(1);
}

/* Whether @at is the MODE.Exec that comes with each TIP.PGE, and changes nothing. */
static __always_inline bool repeats_mode(const struct bt_pt *pt, const u8 *at)
{
	return at[0] == BT_PT_OP_MODE && at[1] == pt->events.mode_bits &&
	       endings[at[2]].op == BT_OP_ENABLE;
}

/* The size of the CYC at @at, without a branch; 0 if there is none, or only the parser can tell. */
static __always_inline unsigned int cyc_size(const u8 *at)
{
	unsigned int one = (at[0] & 7) == 3, more = (at[0] & 7) == 7;

	return one + 2 * (more & ~at[1] & (at[1] != BT_PT_ESCAPE));
}

enum stack_use {
	NO_STACK,
	KEEP_STACK,		/* no step has used it yet */
	USE_STACK,
};

/*
 * Takes cached steps from @at on, as far as they end by @end; or until a packet
 * that is not in @endings, or a miss, for which it leaves the key and the guess in @pt.
 * Returns where it stopped.
 *
 * One step is up to seven TNT and PAD packets, which have even first bytes, and the
 * packet after them. Finding it takes no branch. Only checks depend on the state, so
 * the CPU overlaps the steps as far as it can find where each begins.
 */
static __always_inline const u8 *run(struct bt_pt *pt, const u8 *at, const u8 *end,
				     enum stack_use use)
{
	/* Few IP packets part the TNTs of compressed returns, and long steps would seldom recur. */
	const unsigned int max_tnts = use == USE_STACK ? 4 : 7;
	u64 last_ip = pt->parser.last_ip, context = pt->context;
	unsigned int depth = pt->stack.depth;
	struct bt_steps *steps = &pt->steps;
	u32 state = get_state(&pt->walk);

	for (;;) {
		const struct ending *ending;
		const u8 *start = at;
		u64 word, stops, tnts, ip;
		struct bt_step *step;
		unsigned long bits;
		u32 name, *guess;

		if (unlikely(pt->events.met_cyc))
			at += cyc_size(at);
		word = get_unaligned_le64(at);
		stops = (word | BIT_ULL(max_tnts * BITS_PER_BYTE)) & EACH_BYTE(1);
		bits = __ffs64(stops);
		tnts = word & (stops - 1) & ~stops;
		ending = &endings[(u8)(word >> bits)];
		if (unlikely(after_escape(tnts))) {
			bits = __ffs64(after_escape(tnts)) - BITS_PER_BYTE;
			tnts &= BIT_ULL(bits) - 1;
			ending = &endings[BT_PT_ESCAPE];
		}
		at += bits / BITS_PER_BYTE;
		if (unlikely(at + ending->size > end)) {
			at = start;
			break;
		}
		if (unlikely(!(tnts | ending->op))) {
			if (ending->size)
				at += ending->size;
			else if (at + 2 < end && repeats_mode(pt, at))
				at += 2;
			else if (!bits)
				break;
			continue;
		}
		ip = get_unaligned_le64(at + 1) & ending->take;
		last_ip = (last_ip & ~ending->replace) | ((ip ^ ending->sign) - ending->sign);
		ip = last_ip & ending->has_ip;
		at += ending->size;
		state |= ending->op;

		guess = bt_steps_guess(steps, &context, tnts, last_ip);
		name = *guess;
		step = bt_step(steps, name);
		if (unlikely(!bt_step_matches(step, tnts, ip, state) ||
			     (use == USE_STACK &&
			      !bt_effect_fits(step->effect, &pt->stack, depth)))) {
			pt->stack.depth = depth;
			name = look_up(pt, tnts, ip, state, guess);
			if (!name)
				break;
			step = bt_step(steps, name);
		}
		bt_steps_count(steps, name, 1);
		bt_draft_add(&pt->draft, name);
		if (use != NO_STACK)
			depth = bt_effect_apply(step->effect, &pt->stack, depth);
		state = step->to;
	}

	pt->parser.last_ip = last_ip;
	pt->context = context;
	pt->stack.depth = depth;
	set_state(&pt->walk, state);
	return at;
}

static noinline const u8 *run_without_stack(struct bt_pt *pt, const u8 *at, const u8 *end)
{
	return run(pt, at, end, NO_STACK);
}

static noinline const u8 *run_keeping_stack(struct bt_pt *pt, const u8 *at, const u8 *end)
{
	return run(pt, at, end, KEEP_STACK);
}

static noinline const u8 *run_using_stack(struct bt_pt *pt, const u8 *at, const u8 *end)
{
	return run(pt, at, end, USE_STACK);
}

static struct bt_pt_move move_of(const struct bt_pt *pt, const struct bt_step_key *key)
{
	return (struct bt_pt_move){
		.tnts = key->outcomes,
		.ip = key->ip,
		.op = key->from & (BIT(OP_BITS) - 1),
		.mode = pt->graph.nodes[key->from >> NODE_SHIFT].place.mode,
	};
}

size_t bt_pt_run(struct bt_pt *pt, const u8 *trace, size_t size)
{
	const u8 *end = trace + size;

	if (!get_state(&pt->walk) || pt->config.no_step_cache)
		return 0;
	pt->new_guess = NULL;
	if (!pt->steps.stack)
		end = run_without_stack(pt, trace, end);
	else if (!pt->steps.stack_used)
		end = run_keeping_stack(pt, trace, end);
	else
		end = run_using_stack(pt, trace, end);
	size = end - trace;
	pt->offset += size;
	if (pt->new_guess) {
		const struct bt_pt_move move = move_of(pt, &pt->new_key);

		miss(pt, &move, pt->new_guess);
	}
	return size;
}

bool bt_pt_replay(struct bt_pt *pt)
{
	struct bt_steps *steps = &pt->steps;
	struct bt_retstack stack;
	struct bt_pt_walk walk = { .replay = true, .stack = steps->stack ? &stack : NULL };

	if (!bt_phrases_flush(&pt->phrases, steps, &pt->graph.budget))
		return false;
	while (steps->counted) {
		struct bt_step *step = bt_step(steps, steps->counted);
		const struct bt_pt_move move = move_of(pt, &step->key);

		if (pt->graph.budget <= 0)
			return false;
		if (walk.stack)
			bt_retstack_for(&stack, step->effect);
		set_state(&walk, step->key.from);
		walk.weight = step->count;
		bt_pt_walk_begin(&walk, &move);
		bt_pt_walk(pt, &walk);
		step->count = 0;
		steps->counted = step->next_counted;
	}
	pt->replayed_at = pt->offset;
	return true;
}
