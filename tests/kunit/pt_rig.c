// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "pt_rig.h"

#define LARGE_BUDGET	1000000000L

u32 pt_random(u64 *state, u32 limit)
{
	u64 mixed = *state += GOLDEN_RATIO_64;

	mixed = (mixed ^ mixed >> 31) * GOLDEN_RATIO_64;
	return hash_64(mixed ^ mixed >> 29, 32) % limit;
}

struct pt_manner pt_random_manner(u64 seed)
{
	static const u16 limits[] = { 0, 0, 1, 7, 40, 3000 };
	struct pt_manner manner = {};

	if (pt_random(&seed, 2))
		manner.memory = BT_PT_MIN_MEMORY + pt_random(&seed, BT_PT_MIN_MEMORY);
	manner.max_cut = limits[pt_random(&seed, ARRAY_SIZE(limits))];
	manner.max_budget = limits[pt_random(&seed, ARRAY_SIZE(limits))];
	if (pt_random(&seed, 2))
		manner.upset_odds = manner.max_budget && manner.max_budget < 100 ? 5000 : 50;
	manner.seed = seed;
	return manner;
}

void pt_counts_init(struct pt_counts *counts)
{
	memset(counts, 0, sizeof(*counts));
	bt_tally_init(&counts->tally, counts->memory, PT_RIG_RECORDS);
}

void pt_counts_add(struct pt_counts *counts, u8 kind, u64 from, u64 to, u64 count)
{
	const struct bt_record record = { .kind = kind, .from = from, .to = to, .count = count };

	if (!bt_tally_add(&counts->tally, &record))
		counts->full = true;
}

u64 pt_counts_get(const struct pt_counts *counts, u8 kind, u64 from, u64 to)
{
	const struct bt_record *record = counts->tally.records;

	for (const struct bt_record *end = record + counts->tally.nr; record < end; record++) {
		if (record->from == from && record->to == to && record->kind == kind)
			return record->count;
	}
	return 0;
}

const struct bt_record *pt_counts_excess(const struct pt_counts *a, const struct pt_counts *b)
{
	const struct bt_record *record = a->tally.records;

	for (const struct bt_record *end = record + a->tally.nr; record < end; record++) {
		const struct bt_record *known = bt_tally_find(&b->tally, record);

		if (record->count > (known ? known->count : 0))
			return record;
	}
	return NULL;
}

size_t pt_input_read(const struct pt_input *input, u64 ip, u8 *buf, size_t size)
{
	u64 offset = ip - input->base;

	if (offset >= input->code_size)
		return 0;
	size = min_t(size_t, size, input->code_size - offset);
	memcpy(buf, input->code + offset, size);
	return size;
}

static size_t read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	struct pt_rig *rig = ctx;

	rig->nr_reads++;
	return pt_input_read(rig->input, ip, buf, size);
}

static void count(void *ctx, const struct bt_record *record)
{
	struct pt_rig *rig = ctx;

	rig->nr_reports++;
	if (!bt_tally_add(&rig->counts.tally, record))
		rig->counts.full = true;
}

void pt_rig_start(struct pt_rig *rig, const struct pt_input *input, struct pt_manner manner)
{
	size_t size = manner.memory ?: PT_RIG_MEMORY;
	struct bt_pt_config config = input->config;
	/* As near the end as can be, where the sanitizers see an overrun. */
	void *memory = (void *)ALIGN_DOWN((unsigned long)rig->memory + sizeof(rig->memory) - size,
					  SMP_CACHE_BYTES);

	config.read_code = read_code;
	config.count = count;
	config.ctx = rig;
	config.no_step_cache = manner.plain;
	rig->input = input;
	rig->manner = manner;
	rig->nr_reads = 0;
	rig->nr_reports = 0;
	rig->worst_overrun = 0;
	pt_counts_init(&rig->counts);
	rig->pt = bt_pt_init(memset(memory, 0, size), size, &config);
	bt_pt_set_switch_ip(rig->pt, input->switch_ip);
}

static long new_budget(struct pt_rig *rig)
{
	struct pt_manner *manner = &rig->manner;

	return manner->max_budget ? 1 + pt_random(&manner->seed, manner->max_budget) : LARGE_BUDGET;
}

static bool flush_some(struct pt_rig *rig)
{
	long budget = new_budget(rig);
	bool done = bt_pt_flush(rig->pt, &budget);

	rig->worst_overrun = max(rig->worst_overrun, -budget);
	return done;
}

void pt_rig_feed(struct pt_rig *rig, const u8 *trace, size_t size)
{
	struct pt_manner *manner = &rig->manner;
	const u8 *end = trace + size;

	while (trace < end) {
		long budget = new_budget(rig);

		size = end - trace;
		if (manner->max_cut)
			size = min_t(size_t, size, 1 + pt_random(&manner->seed, manner->max_cut));
		trace += bt_pt_decode(rig->pt, trace, size, &budget);
		rig->worst_overrun = max(rig->worst_overrun, -budget);

		if (!manner->upset_odds || pt_random(&manner->seed, manner->upset_odds))
			continue;
		if (pt_random(&manner->seed, 2))
			flush_some(rig);
		else
			bt_pt_code_changed(rig->pt, 0, U64_MAX);
	}
}

void pt_rig_flush(struct pt_rig *rig)
{
	while (!flush_some(rig))
		;
}

void pt_rig_decode(struct pt_rig *rig, const struct pt_input *input, struct pt_manner manner)
{
	pt_rig_start(rig, input, manner);
	for (unsigned int i = 0; i <= input->nr_encores; i++) {
		pt_rig_feed(rig, input->trace, input->trace_size);
		bt_pt_end(rig->pt);
	}
	pt_rig_flush(rig);
}

bool pt_rigs_agree(struct pt_rig *a, struct pt_rig *b)
{
	const struct bt_pt_stats *x = bt_pt_stats(a->pt), *y = bt_pt_stats(b->pt);

	if (memcmp(x->loss, y->loss, sizeof(x->loss)) || x->bytes != y->bytes)
		return false;
	if (a->counts.full || b->counts.full)
		return a->counts.full == b->counts.full;
	return !pt_counts_excess(&a->counts, &b->counts) &&
	       !pt_counts_excess(&b->counts, &a->counts);
}
