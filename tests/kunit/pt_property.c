// SPDX-License-Identifier: GPL-2.0
/* The PT decoder against simulated programs, and its cached path against the plain walker. */
#include <kunit/test.h>
#include <linux/bitops.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "decode/pt_decoder.h"
#include "pt_sim.h"

#define NR_SEEDS	24
#define NR_STEPS	5000
#define PSB		"\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"

struct fixture {
	struct pt_sim *sim;
	struct pt_rig *cached, *plain;
	struct pt_counts *branches;	/* what a rig counted, split as the truth is */
	u32 completed[PT_SIM_CODE];
};

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->sim = kunit_kzalloc(test, sizeof(*f->sim), GFP_KERNEL);
	f->cached = kunit_kzalloc(test, sizeof(*f->cached), GFP_KERNEL);
	f->plain = kunit_kzalloc(test, sizeof(*f->plain), GFP_KERNEL);
	f->branches = kunit_kzalloc(test, sizeof(*f->branches), GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, f->sim && f->cached && f->plain && f->branches);
	test->priv = f;
	return 0;
}

/* Where trace is lost, so is what tells that code is in a thunk, and which site entered it. */
static void split_records(struct fixture *f, struct pt_counts *branches,
			  const struct pt_counts *counts, bool lossy)
{
	const struct bt_record *r = counts->tally.records;

	pt_counts_init(branches);
	memset(f->completed, 0, sizeof(f->completed));
	for (const struct bt_record *end = r + counts->tally.nr; r < end; r++) {
		u8 kind = r->kind & BT_KIND_MASK;

		if (kind >= BT_RUN) {
			u32 *completed = f->completed + (r->from - f->sim->input.base);

			for (u64 ends = r->to; ends; ends &= ends - 1)
				completed[__ffs64(ends)] += r->count;
		} else if (!lossy) {
			pt_counts_add(branches, r->kind, r->from, r->to, r->count);
		} else if (kind != BT_THUNK_CALL || r->from) {
			pt_counts_add(branches, kind, r->from, r->to, r->count);
		}
	}
}

static void expect_within(struct kunit *test, u64 seed, struct pt_counts *a, struct pt_counts *b)
{
	const struct bt_record *excess = pt_counts_excess(a, b);

	KUNIT_ASSERT_FALSE(test, a->full || b->full);
	if (excess)
		KUNIT_FAIL(test, "seed %llu: kind %#x from %#llx to %#llx differs", seed,
			   excess->kind, excess->from, excess->to);
}

static void pt_equals_the_truth(struct kunit *test)
{
	struct fixture *f = test->priv;
	u64 evictions = 0;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		const struct bt_pt_stats *stats;

		pt_simulate(f->sim, seed, NR_STEPS, false);
		pt_rig_decode(f->cached, &f->sim->input, pt_random_manner(seed));
		stats = bt_pt_stats(f->cached->pt);
		KUNIT_ASSERT_TRUE_MSG(test, !stats->error, "seed %llu: %s at %llu", seed,
				      stats->error, stats->error_offset);
		KUNIT_EXPECT_EQ(test, stats->bytes, f->sim->input.trace_size);
		KUNIT_EXPECT_EQ(test, stats->skipped_bytes, 0);
		evictions += stats->evictions;

		split_records(f, f->branches, &f->cached->counts, false);
		expect_within(test, seed, f->branches, &f->sim->truth);
		expect_within(test, seed, &f->sim->truth, f->branches);
		KUNIT_EXPECT_EQ_MSG(test, memcmp(f->completed, f->sim->completed,
						 sizeof(f->completed)), 0, "seed %llu", seed);
	}
	KUNIT_EXPECT_GT(test, evictions, 0);
}

static void pt_never_exceeds_the_truth(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct pt_counts *truth = &f->plain->counts;

	for (u64 seed = 100; seed < 100 + NR_SEEDS / 2; seed++) {
		bool truncated = seed & 1;
		const struct bt_pt_stats *stats;

		pt_simulate(f->sim, seed, NR_STEPS, true);
		if (truncated)
			f->sim->input.trace_size -= seed % 37;
		pt_rig_decode(f->cached, &f->sim->input, pt_random_manner(seed));
		stats = bt_pt_stats(f->cached->pt);
		KUNIT_ASSERT_TRUE_MSG(test, !stats->error, "seed %llu: %s", seed, stats->error);
		if (!truncated)
			KUNIT_EXPECT_EQ(test, stats->loss[BT_LOSS_OVERFLOW], f->sim->nr_overflows);

		split_records(f, truth, &f->sim->truth, true);
		split_records(f, f->branches, &f->cached->counts, true);
		KUNIT_EXPECT_GT(test, f->branches->tally.nr, truth->tally.nr / 2);
		expect_within(test, seed, f->branches, truth);
		for (unsigned int i = 0; i < PT_SIM_CODE; i++)
			KUNIT_ASSERT_LE(test, f->completed[i], f->sim->completed[i]);
	}
}

static void damage(u64 *state, u8 *bytes, size_t size)
{
	bytes += pt_random(state, size);
	*bytes = pt_random(state, 256);
}

static void pt_cached_equals_plain_on_damaged_input(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct pt_input *input = &f->sim->input;
	u64 losses = 0, phrase_bytes = 0;

	for (u64 seed = 200; seed < 200 + NR_SEEDS; seed++) {
		u64 state = seed;

		pt_simulate(f->sim, seed, NR_STEPS, seed & 1);
		for (unsigned int i = pt_random(&state, 12); i; i--)
			damage(&state, f->sim->trace, input->trace_size);
		for (unsigned int i = pt_random(&state, 3); i; i--)
			damage(&state, f->sim->code, input->code_size);
		input->config.errata = pt_random(&state, U16_MAX);
		input->nr_encores = 2;

		pt_rig_decode(f->plain, input, (struct pt_manner){ .plain = true });
		pt_rig_decode(f->cached, input, pt_random_manner(seed));
		KUNIT_EXPECT_TRUE_MSG(test, pt_rigs_agree(f->cached, f->plain), "seed %llu", seed);
		losses += bt_pt_stats(f->plain->pt)->loss[BT_LOSS_BAD_TRACE];
		phrase_bytes += bt_pt_stats(f->cached->pt)->phrase_bytes;
	}
	KUNIT_EXPECT_GT(test, losses, 0);
	KUNIT_EXPECT_GT(test, phrase_bytes, 10000);
}

static u8 *put(u8 *to, const char *bytes, size_t size)
{
	return (u8 *)memcpy(to, bytes, size) + size;
}

/* Phrases make a recursion's calls. Its returns are the first that are compressed. */
static void pt_phrases_keep_the_return_stack(struct kunit *test)
{
	/* 1: jnz 1b; jz 2f; call 1b; 2: ret */
	static const u8 code[] = { 0x75, 0xfe, 0x74, 0x05, 0xe8, 0xf7, 0xff, 0xff, 0xff, 0xc3 };
	static const char sync[] = PSB "\x3d\x00\x10\x02\x23";
	/* The call just before a sync point is walked after it, and so is kept. */
	static const struct {
		unsigned int calls, sync_every, kept;
	} runs[] = { { 60, 60, 60 }, { 300, 300, 108 }, { 300, 7, 7 } };
	struct fixture *f = test->priv;

	for (unsigned int run = 0; run < ARRAY_SIZE(runs); run++) {
		struct pt_input input = { .base = 0x1000, .code = code, .code_size = sizeof(code) };
		u8 *end = f->sim->trace;

		for (unsigned int call = 0; call < runs[run].calls; call++) {
			if (!(call % runs[run].sync_every))
				end = put(end, sync, sizeof(sync) - 1);
			end = put(end, "\xfe\xfe\xfe\xfe\xfe\xfe\x08", 7);	/* 36 turns, NN */
		}
		end = put(end, "\x0a", 1);					/* NT */
		memset(end, 0x06, 200);						/* T */
		input.trace = f->sim->trace;
		input.trace_size = end + 200 - input.trace;

		pt_rig_decode(f->cached, &input, (struct pt_manner){});
		KUNIT_EXPECT_GT(test, bt_pt_stats(f->cached->pt)->phrase_bytes,
				input.trace_size / 3);
		/* The return that finds the stack empty casts doubt on the one before. */
		KUNIT_EXPECT_EQ(test, pt_counts_get(&f->cached->counts, BT_RETURN, 0x1009, 0x1009),
				runs[run].kept - 1);
	}
}

/* Spins from a sync point at @ip, with @lead turns in each of 8 TNTs, and takes a 16-bit TIP. */
static void spin(struct pt_rig *rig, u8 *trace, u32 ip, unsigned int lead)
{
	u8 *end = put(trace, PSB "\x5d", sizeof(PSB));

	put_unaligned_le32(ip, end);
	end = put(end + sizeof(ip), "\x02\x23", 2);
	end = (u8 *)memset(end, (BIT(lead + 1) - 1) << 1, 8) + 8;
	memset(end, 0xfe, 300);
	end = put(end + 300, "\x04\x2d\x00\x00", 4);
	pt_rig_feed(rig, trace, end - trace);
	bt_pt_end(rig->pt);
}

static void pt_phrases_heed_the_last_ip_and_go_with_their_steps(struct kunit *test)
{
	/* nop; 0x10000: jnz 0x10000; jmp *(%rax) */
	static const u8 code[] = { 0x90, 0x75, 0xfe, 0xff, 0x20 };
	const struct pt_input input = { .base = 0xffff, .code = code, .code_size = sizeof(code) };
	struct fixture *f = test->priv;
	struct pt_rig *rig = f->cached;

	pt_rig_start(rig, &input, (struct pt_manner){});
	spin(rig, f->sim->trace, 0xffff, 6);
	spin(rig, f->sim->trace, 0x10000, 6);
	bt_pt_code_changed(rig->pt, 0, U64_MAX);
	spin(rig, f->sim->trace, 0x10000, 1);
	pt_rig_flush(rig);

	KUNIT_EXPECT_GT(test, bt_pt_stats(rig->pt)->phrase_bytes, 0);
	KUNIT_EXPECT_EQ(test, pt_counts_get(&rig->counts, BT_TAKEN, 0x10000, 0x10000),
			3 * 300 * 6 + 8 * (6 + 6 + 1));
	KUNIT_EXPECT_EQ(test, pt_counts_get(&rig->counts, BT_JUMP, 0x10002, 0x10000), 2);
	KUNIT_EXPECT_EQ(test, pt_counts_get(&rig->counts, BT_JUMP, 0x10002, 0), 1);
}

/* Decodes @input again and again, and returns how often its code was read the last time. */
static unsigned long settle(struct pt_rig *rig, const struct pt_input *input, unsigned int times)
{
	rig->input = input;
	while (times--) {
		rig->nr_reads = 0;
		pt_rig_feed(rig, input->trace, input->trace_size);
		bt_pt_end(rig->pt);
	}
	return rig->nr_reads;
}

/* Each branch is a "jnz" to the next, or with @loops to itself. A "jmp" closes the ring. */
static struct pt_input ring(struct pt_sim *sim, u32 base, unsigned int nr_branches, bool loops)
{
	u8 *code = sim->code, *end = put(sim->trace, PSB "\x5d", sizeof(PSB));
	u64 seed = 1;

	while (nr_branches--)
		code = put(code, loops ? "\x75\xfe" : "\x75\x00", 2);
	*code++ = 0xe9;
	put_unaligned_le32(sim->code - code - sizeof(u32), code);
	put_unaligned_le32(base, end);
	end = put(end + sizeof(base), "\x02\x23", 2);
	while (end < sim->trace + SZ_4K)
		*end++ = loops ? 0x80 | pt_random(&seed, 64) << 1 : 0x80;
	return (struct pt_input){ base, sim->code, code + sizeof(u32) - sim->code, sim->trace,
				  end - sim->trace };
}

static void pt_lends_memory_to_a_graph_that_needs_it(struct kunit *test)
{
	const struct pt_manner small = { .memory = SZ_64K, .max_budget = 40 };
	struct fixture *f = test->priv;
	struct pt_input input = ring(f->sim, 0x10000, 450, false);

	pt_rig_start(f->cached, &input, small);
	pt_rig_start(f->plain, &input, (struct pt_manner){ .plain = true });
	KUNIT_EXPECT_EQ(test, settle(f->cached, &input, 3), 0);
	KUNIT_EXPECT_TRUE(test, f->cached->pt->favours_graph);
	settle(f->plain, &input, 3);

	/* Little code, and steps that do not recur. */
	input = ring(f->sim, 0x20000, 1, true);
	settle(f->cached, &input, 130);
	KUNIT_EXPECT_FALSE(test, f->cached->pt->favours_graph);
	settle(f->plain, &input, 130);

	pt_rig_flush(f->cached);
	pt_rig_flush(f->plain);
	KUNIT_EXPECT_TRUE(test, pt_rigs_agree(f->cached, f->plain));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(pt_equals_the_truth),
	KUNIT_CASE(pt_never_exceeds_the_truth),
	KUNIT_CASE(pt_cached_equals_plain_on_damaged_input),
	KUNIT_CASE(pt_phrases_keep_the_return_stack),
	KUNIT_CASE(pt_phrases_heed_the_last_ip_and_go_with_their_steps),
	KUNIT_CASE(pt_lends_memory_to_a_graph_that_needs_it),
	{}
};

static struct kunit_suite pt_property_suite = {
	.name = "pt_property",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(pt_property_suite);
