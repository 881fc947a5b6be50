// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "bisect.h"
#include "flow.h"
#include "lib/program.h"

/* Parts that are more blocks apart are not told from copies, which keeps the time linear. */
#define MAX_SPAN	1024
#define UNSEEN		U32_MAX

struct bt_flow_block {
	u64 count;
	size_t first_edge;	/* of those that lead to it */
	bool is_entry;
	u64 stray;		/* at most so much came from nowhere, as after a fault */
	u64 marked;		/* at most so much is stray, or has met the code in question */
};

struct bt_flow_edge {
	u32 from, to;
	u64 count;
};

static size_t step_at(const struct bt_step_count *steps, size_t nr, u64 address)
{
	size_t at = bt_count_while(i, nr, steps[i].address < address);

	return at < nr && steps[at].address == address ? at : nr;
}

static void add_edge(struct bt_flow *flow, u32 from, u32 to, u64 count)
{
	*bt_append(&flow->edges, &flow->nr_edges) = (struct bt_flow_edge){ from, to, count };
}

/* Adds edges between steps, and sums how often each step did not go on to the next. */
static void add_jumps(struct bt_flow *flow, const struct bt_account *account,
		      const struct bt_step_count *steps, size_t nr, u64 *left)
{
	for (size_t i = 0; i < account->nr_jumps; i++) {
		const struct bt_jump *jump = &account->jumps[i];
		size_t from = step_at(steps, nr, account->address + jump->offset), to = nr;

		if (jump->target && jump->target->is_located &&
		    jump->target->origin == account->origin)
			to = step_at(steps, nr, jump->target->address + jump->target_offset);
		if (!jump->is_through_thunk)
			left[from] += jump->count;
		if (from < nr && to < nr)
			add_edge(flow, from, to, jump->count);
	}
}

/* Numbers the blocks by address. Returns their counts, to free(). */
static u64 *find_blocks(struct bt_flow *flow, const struct bt_sheet *sheet,
			const struct bt_step_count *steps, size_t nr)
{
	u64 *left = bt_need(calloc(nr + 1, sizeof(*left)));
	u64 *counts = bt_need(calloc(nr, sizeof(*counts)));

	for (size_t i = 0; i < sheet->nr_accounts; i++)
		add_jumps(flow, sheet->accounts[i], steps, nr, left);
	for (size_t i = 0; i < flow->nr_edges; i++)
		flow->block_of[flow->edges[i].to] = true;
	for (size_t i = 0; i < nr; i++) {
		const struct bt_step_count *step = &steps[i], *last = step - !!i;
		bool follows = i && last->address + last->size == step->address &&
			       last->count > left[i - 1];

		if (!follows || left[i - 1] || flow->block_of[i] ||
		    step->address == sheet->label->address) {
			flow->nr_blocks++;
			if (follows)
				add_edge(flow, i - 1, i, last->count - left[i - 1]);
		}
		flow->block_of[i] = flow->nr_blocks - 1;
		counts[flow->nr_blocks - 1] = max(counts[flow->nr_blocks - 1], step->count);
	}
	free(left);
	return counts;
}

static int by_source(const void *left, const void *right)
{
	const struct bt_flow_edge *a = left, *b = right;

	return bt_compare(a->from, b->from) ?: bt_compare(a->to, b->to);
}

static int by_target(const void *left, const void *right)
{
	const struct bt_flow_edge *a = left, *b = right;

	return bt_compare(a->to, b->to);
}

static void renumber_edges(struct bt_flow *flow, const u32 *numbers, comparison_fn_t order)
{
	for (size_t i = 0; i < flow->nr_edges; i++) {
		flow->edges[i].from = numbers[flow->edges[i].from];
		flow->edges[i].to = numbers[flow->edges[i].to];
	}
	bt_sort(flow->edges, flow->nr_edges, order);
}

/* Each block's place in reverse postorder, to free(). The edges are by source. */
static u32 *rank_blocks(const struct bt_flow *flow, u32 entry)
{
	struct {
		u32 block;
		size_t edge;
	} *stack = bt_need(calloc(flow->nr_blocks + 1, sizeof(*stack))), *top = stack;
	u32 *ranks = bt_need(calloc(flow->nr_blocks, sizeof(*ranks))), unranked = flow->nr_blocks;
	const struct bt_flow_edge *edges = flow->edges;

	memset(ranks, 0xff, flow->nr_blocks * sizeof(*ranks));
	for (u32 root = entry; unranked;) {
		u32 next;

		if (top == stack) {
			next = root++ % flow->nr_blocks;
		} else if (top->edge < flow->nr_edges && edges[top->edge].from == top->block) {
			next = edges[top->edge++].to;
		} else {
			ranks[top->block] = --unranked;
			top--;
			continue;
		}
		if (ranks[next] != UNSEEN)
			continue;
		ranks[next] = 0;
		top++;
		top->block = next;
		top->edge = bt_count_while(i, flow->nr_edges, edges[i].from < next);
	}
	free(stack);
	return ranks;
}

/* Blocks before @first have not met the code in question. */
static u64 marked_at(const struct bt_flow *flow, u32 number, u32 first, bool owns_loops)
{
	const struct bt_flow_block *block = &flow->blocks[number];
	u64 marked = 0, arrived = 0, looped = 0;

	if (block->is_entry)
		return 0;
	for (size_t i = block->first_edge; i < block[1].first_edge; i++) {
		const struct bt_flow_edge *edge = &flow->edges[i];
		const struct bt_flow_block *from = &flow->blocks[edge->from];

		arrived += edge->count;
		if (edge->from >= number)
			looped += edge->count;
		else
			marked += min(edge->count, edge->from < first ? from->stray : from->marked);
	}
	if (owns_loops && marked)
		marked += looped;
	marked += block->count - min(arrived, block->count);
	return min(marked, block->count);
}

void bt_flow_build(struct bt_flow *flow, const struct bt_sheet *sheet,
		   const struct bt_step_count *steps, size_t nr)
{
	size_t entry = step_at(steps, nr, sheet->label->address), edge = 0;
	u64 *counts;
	u32 *ranks;

	*flow = (struct bt_flow){};
	if (!nr)
		return;
	flow->block_of = bt_need(calloc(nr, sizeof(*flow->block_of)));
	counts = find_blocks(flow, sheet, steps, nr);
	renumber_edges(flow, flow->block_of, by_source);
	ranks = rank_blocks(flow, entry < nr ? flow->block_of[entry] : 0);
	renumber_edges(flow, ranks, by_target);

	flow->blocks = bt_need(calloc(flow->nr_blocks + 1, sizeof(*flow->blocks)));
	for (size_t i = 0; i < nr; i++) {
		u32 rank = ranks[flow->block_of[i]];

		flow->blocks[rank].count = counts[flow->block_of[i]];
		flow->blocks[rank].is_entry |= i == entry;
		flow->block_of[i] = rank;
	}
	for (u32 i = 0; i < flow->nr_blocks; i++) {
		while (edge < flow->nr_edges && flow->edges[edge].to == i)
			edge++;
		flow->blocks[i + 1].first_edge = edge;
		flow->blocks[i].stray = marked_at(flow, i, i, false);
	}
	free(ranks);
	free(counts);
}

void bt_flow_free(struct bt_flow *flow)
{
	free(flow->blocks);
	free(flow->edges);
	free(flow->block_of);
}

u64 bt_flow_passes(struct bt_flow *flow, const struct bt_line_count *parts, size_t nr)
{
	u32 first = UNSEEN, next = 0;
	u64 passes = 0;

	for (const struct bt_line_count *part = parts; part < parts + nr; part++) {
		u64 *marked;

		if (!part->count)
			continue;
		if (first == UNSEEN)
			next = part->block;
		first = min(first, part->block);
		if (part->block - first > MAX_SPAN)
			break;
		for (; next <= part->block; next++)
			flow->blocks[next].marked = marked_at(flow, next, first, part->callee);
		marked = &flow->blocks[part->block].marked;
		passes += part->count - min(part->count, *marked);
		*marked = max(*marked, part->count);
	}
	return passes;
}
