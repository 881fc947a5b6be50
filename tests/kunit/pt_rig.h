/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the PT decoder over code and a trace in memory. The fuzzer uses this too. */
#ifndef BRTALLY_TESTS_PT_RIG_H
#define BRTALLY_TESTS_PT_RIG_H

#include <linux/cache.h>
#include <linux/types.h>

#include "decode/pt.h"
#include "decode/tally.h"

#define PT_RIG_MEMORY	(256UL << 10)
#define PT_RIG_RECORDS	4096

struct pt_input {
	u64 base;
	const u8 *code;
	size_t code_size;
	const u8 *trace;
	size_t trace_size;
	struct bt_pt_config config;	/* the rig sets the callbacks */
	unsigned int nr_encores;	/* times that pt_rig_decode() takes the trace again */
	u64 switch_ip;
};

/* How to decode. None of this may change the result. A 0 means no limit. */
struct pt_manner {
	bool plain;
	size_t memory;
	size_t max_cut;
	long max_budget;
	unsigned int upset_odds;	/* 1 in this many calls flushes, or forgets code */
	u64 seed;
};

struct pt_counts {
	struct bt_tally tally;
	bool full;
	struct bt_record memory[PT_RIG_RECORDS + PT_RIG_RECORDS / 4];
};

struct pt_rig {
	const struct pt_input *input;
	struct pt_manner manner;
	struct bt_pt *pt;
	struct pt_counts counts;
	unsigned long nr_reads;
	unsigned long nr_reports;
	long worst_overrun;		/* of a budget */
	u8 memory[PT_RIG_MEMORY + SMP_CACHE_BYTES];
};

size_t pt_input_read(const struct pt_input *input, u64 ip, u8 *buf, size_t size);

/* A number below @limit. */
u32 pt_random(u64 *state, u32 limit);

/* A manner of any kind but the plain one. */
struct pt_manner pt_random_manner(u64 seed);

void pt_counts_init(struct pt_counts *counts);
void pt_counts_add(struct pt_counts *counts, u8 kind, u64 from, u64 to, u64 count);
u64 pt_counts_get(const struct pt_counts *counts, u8 kind, u64 from, u64 to);

/* The key of a record whose count is higher in @a than in @b, or NULL. */
const struct bt_record *pt_counts_excess(const struct pt_counts *a, const struct pt_counts *b);

void pt_rig_start(struct pt_rig *rig, const struct pt_input *input, struct pt_manner manner);
void pt_rig_feed(struct pt_rig *rig, const u8 *trace, size_t size);
void pt_rig_flush(struct pt_rig *rig);

/* All of the above, for the input's whole trace. */
void pt_rig_decode(struct pt_rig *rig, const struct pt_input *input, struct pt_manner manner);

/* Whether both have the same records and losses. */
bool pt_rigs_agree(struct pt_rig *a, struct pt_rig *b);

#endif
