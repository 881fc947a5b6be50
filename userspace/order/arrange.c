// SPDX-License-Identifier: GPL-2.0
/*
 * A page is touched whenever any of its code runs, so putting two pieces of code together
 * wastes the bytes of each in the intervals in which only the other runs.
 *
 * Items with equal bits become one node. Chains of nodes are then joined end to end, the
 * pair that wastes least first. That takes quadratic time, so a large set is first halved,
 * by likeness, until its parts are small.
 */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "arrange.h"
#include "bits.h"
#include "lib/program.h"

/* Parts are as large as lets all their pairs be compared in this many operations on words. */
#define EFFORT		BIT_ULL(29)
#define PAIR_EFFORT	16	/* besides their words */
#define MIN_PART	64ULL
#define MAX_PART	2048ULL

struct code {
	const u64 *bits;
	u64 count;		/* of the bits that are set */
	u64 size;
};

struct node {
	struct code code;
	const struct bt_item *items;
	size_t nr_items;
	struct node *neighbours[2];	/* in either order, so a chain turns round for free */
	s64 side;			/* while halving: which pivot it is more like */
};

struct chain {
	struct node *ends[2];
};

struct job {
	size_t words;
	size_t part;
	u64 *unions;		/* room for @part bit strings */
	u64 *end_bits;		/* and for four */
	u64 *wastes;		/* @part by @part */
};

/* Bytes beyond the first page of each never meet the other. */
static u64 waste(const struct job *job, const struct code *a, const struct code *b)
{
	u64 shared = bt_bits_shared(a->bits, b->bits, job->words);

	return min(a->size, BT_PAGE_SIZE) * (b->count - shared) +
	       min(b->size, BT_PAGE_SIZE) * (a->count - shared);
}

/* Walks along a chain. *@before is NULL at its end. */
static struct node *step(struct node *node, struct node **before)
{
	struct node *next = node->neighbours[node->neighbours[0] == *before];

	*before = node;
	return next;
}

/* A page border can fall anywhere, so half a page at an end meets the next chain on average. */
static struct code code_at_end(const struct job *job, struct node *node, u64 *bits)
{
	struct code code = { .bits = bits };
	struct node *before = NULL;

	memset(bits, 0, job->words * sizeof(*bits));
	for (; node && code.size < BT_PAGE_SIZE / 2; node = step(node, &before)) {
		bt_bits_or(bits, node->code.bits, job->words);
		code.size += node->code.size;
	}
	code.size = min(code.size, BT_PAGE_SIZE / 2);
	code.count = bt_bits_count(bits, job->words);
	return code;
}

static void link_to(struct node *end, struct node *other)
{
	end->neighbours[!!end->neighbours[0]] = other;
}

/* Joins the ends that are most alike. In short chains, the very last nodes decide. */
static struct chain join(const struct job *job, struct chain a, struct chain b)
{
	struct node *ends[] = { a.ends[0], a.ends[1], b.ends[0], b.ends[1] };
	u64 least = U64_MAX, least_at_tips = U64_MAX;
	unsigned int best_a = 0, best_b = 0;
	struct code codes[ARRAY_SIZE(ends)];

	for (unsigned int i = 0; i < ARRAY_SIZE(ends); i++)
		codes[i] = code_at_end(job, ends[i], job->end_bits + i * job->words);
	for (unsigned int way = 0; way < 4; way++) {
		unsigned int i = way / 2, j = way % 2;
		u64 at_tips = waste(job, &a.ends[i]->code, &b.ends[j]->code);
		u64 wasted = waste(job, &codes[i], &codes[2 + j]);

		if (wasted < least || (wasted == least && at_tips < least_at_tips)) {
			least = wasted;
			least_at_tips = at_tips;
			best_a = i;
			best_b = j;
		}
	}
	link_to(a.ends[best_a], b.ends[best_b]);
	link_to(b.ends[best_b], a.ends[best_a]);
	return (struct chain){ { a.ends[!best_a], b.ends[!best_b] } };
}

struct cluster {
	struct chain chain;
	struct code code;	/* all of the chain's */
	u64 *wastes;		/* with each other cluster; U64_MAX with itself and the gone */
	u64 least;		/* none of those is below this */
	size_t nearest;		/* where that was last seen */
	bool gone;
};

static void find_nearest(struct cluster *cluster, size_t nr)
{
	cluster->least = U64_MAX;
	for (size_t i = 0; i < nr; i++) {
		if (cluster->wastes[i] < cluster->least) {
			cluster->least = cluster->wastes[i];
			cluster->nearest = i;
		}
	}
}

/* Returns one of the pair that wastes least. The other is its nearest. */
static size_t find_pair(struct cluster *clusters, size_t nr)
{
	for (;;) {
		struct cluster *best = clusters;

		for (size_t i = 1; i < nr; i++)
			if (clusters[i].least < best->least)
				best = &clusters[i];
		if (best->wastes[best->nearest] == best->least)
			return best - clusters;
		find_nearest(best, nr);
	}
}

static void set_waste(struct cluster *clusters, size_t a, size_t b, u64 wasted)
{
	for (unsigned int turn = 0; turn < 2; turn++) {
		clusters[a].wastes[b] = wasted;
		if (wasted < clusters[a].least) {
			clusters[a].least = wasted;
			clusters[a].nearest = b;
		}
		swap(a, b);
	}
}

static void merge(const struct job *job, struct cluster *clusters, size_t nr, size_t a, size_t b)
{
	struct cluster *kept = &clusters[a], *gone = &clusters[b];
	u64 *bits = job->unions + a * job->words;

	bt_bits_or(bits, gone->code.bits, job->words);
	kept->code.count = bt_bits_count(bits, job->words);
	kept->code.size += gone->code.size;
	kept->chain = join(job, kept->chain, gone->chain);
	kept->least = U64_MAX;
	gone->least = U64_MAX;
	gone->gone = true;
	for (size_t i = 0; i < nr; i++) {
		clusters[i].wastes[b] = U64_MAX;
		if (i != a && !clusters[i].gone)
			set_waste(clusters, a, i, waste(job, &kept->code, &clusters[i].code));
	}
}

static struct chain chain_part(const struct job *job, struct node *nodes, size_t nr)
{
	struct cluster *clusters = bt_need(calloc(nr, sizeof(*clusters)));
	struct chain chain;
	size_t last = 0;

	for (size_t i = 0; i < nr; i++) {
		clusters[i] = (struct cluster){
			.chain = { { &nodes[i], &nodes[i] } },
			.code = nodes[i].code,
			.wastes = job->wastes + i * nr,
			.least = U64_MAX,
		};
		clusters[i].code.bits = memcpy(job->unions + i * job->words, nodes[i].code.bits,
					       job->words * sizeof(u64));
		clusters[i].wastes[i] = U64_MAX;
		for (size_t j = 0; j < i; j++)
			set_waste(clusters, i, j, waste(job, &clusters[i].code, &clusters[j].code));
	}
	for (size_t left = nr; left > 1; left--) {
		last = find_pair(clusters, nr);
		merge(job, clusters, nr, last, clusters[last].nearest);
	}
	chain = clusters[last].chain;
	free(clusters);
	return chain;
}

static s64 distance(const struct job *job, const struct code *a, const struct code *b)
{
	return a->count + b->count - 2 * bt_bits_shared(a->bits, b->bits, job->words);
}

/* Returns the node that differs most from @from. Adds its distance times @sign to each side. */
static struct code survey(const struct job *job, struct node *nodes, size_t nr, struct code from,
			  int sign)
{
	struct code furthest = from;
	s64 most = 0;

	for (struct node *node = nodes; node < nodes + nr; node++) {
		s64 apart = distance(job, &from, &node->code);

		node->side = sign ? node->side + sign * apart : 0;
		if (apart > most) {
			most = apart;
			furthest = node->code;
		}
	}
	return furthest;
}

static int by_side(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	if (a->side != b->side)
		return a->side < b->side ? -1 : 1;
	return (a->items > b->items) - (a->items < b->items);
}

/* Sorts @nodes along the line between two far-apart ones. Returns a wide gap near the middle. */
static size_t halve(const struct job *job, struct node *nodes, size_t nr)
{
	struct code pivot = survey(job, nodes, nr, nodes[0].code, 0);
	size_t cut = nr / 2;

	pivot = survey(job, nodes, nr, pivot, 1);
	survey(job, nodes, nr, pivot, -1);
	qsort(nodes, nr, sizeof(*nodes), by_side);
	for (size_t i = nr / 4; i < nr - nr / 4; i++)
		if (nodes[i].side - nodes[i - 1].side > nodes[cut].side - nodes[cut - 1].side)
			cut = i;
	return cut;
}

static struct chain chain_all(const struct job *job, struct node *nodes, size_t nr)
{
	struct chain first;
	size_t cut;

	if (nr <= job->part)
		return chain_part(job, nodes, nr);
	cut = halve(job, nodes, nr);
	first = chain_all(job, nodes, cut);
	return join(job, first, chain_all(job, nodes + cut, nr - cut));
}

static int by_bits(const void *left, const void *right, void *words)
{
	const struct bt_item *a = left, *b = right;

	return memcmp(a->bits, b->bits, *(size_t *)words * sizeof(u64)) ?:
	       (a->id > b->id) - (a->id < b->id);
}

static size_t make_nodes(struct node *nodes, const struct bt_item *items, size_t nr, size_t words)
{
	struct node *node = NULL;

	for (const struct bt_item *item = items; item < items + nr; item++) {
		if (!node || memcmp(node->code.bits, item->bits, words * sizeof(u64))) {
			node = node ? node + 1 : nodes;
			node->code.bits = item->bits;
			node->code.count = bt_bits_count(item->bits, words);
			node->items = item;
		}
		/* Walks from an end must cover ground. */
		node->code.size += item->size ?: 1;
		node->nr_items++;
	}
	return node + 1 - nodes;
}

void bt_arrange(struct bt_item *items, size_t nr, size_t words)
{
	struct job job = { .words = words };
	struct node *nodes, *node, *before = NULL;
	struct bt_item *sorted;
	struct chain chain;
	size_t nr_nodes;

	if (!nr || !words)
		return;
	sorted = memcpy(bt_need(calloc(nr, sizeof(*items))), items, nr * sizeof(*items));
	qsort_r(sorted, nr, sizeof(*sorted), by_bits, &words);
	nodes = bt_need(calloc(nr, sizeof(*nodes)));
	nr_nodes = make_nodes(nodes, sorted, nr, words);

	job.part = clamp(EFFORT / nr_nodes / (words + PAIR_EFFORT), MIN_PART, MAX_PART);
	job.part = min(job.part, nr_nodes);
	job.unions = bt_need(calloc((job.part + 4) * words, sizeof(u64)));
	job.end_bits = job.unions + job.part * words;
	job.wastes = bt_need(calloc(job.part * job.part, sizeof(u64)));
	chain = chain_all(&job, nodes, nr_nodes);

	/* The colder end comes last, next to the code that never ran. */
	node = chain.ends[chain.ends[1]->code.count > chain.ends[0]->code.count];
	for (; node; node = step(node, &before))
		items = mempcpy(items, node->items, node->nr_items * sizeof(*items));
	free(job.wastes);
	free(job.unions);
	free(nodes);
	free(sorted);
}
