// SPDX-License-Identifier: GPL-2.0
/* The words of a filter, and sets of addresses against bitmaps of 64 of them. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "scope/filter_set.h"
#include "scope/filter_word.h"
#include "view/profile.h"

#define ROUNDS	1000

static const char *parse(struct kunit *test, struct bt_word *word, const char *text)
{
	/* The copy ends where its allocation does, so KASAN sees any stray read. */
	char *copy = kunit_kzalloc(test, strlen(text) + 1, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, copy);
	return bt_word_parse(word, memcpy(copy, text, strlen(text)), 48);
}

static void names_and_modules(struct kunit *test)
{
	static const char *const cases[][3] = {
		{ "f.cold", "f.cold", "" },
		{ "![a-f]*", "[a-f]*", "" },
		{ ":mod:snd-pcm.ko", "", "snd_pcm" },
		{ "!f*:mod:sn[a-d]", "f*", "sn[a-d]" },
	};
	struct bt_word word;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		KUNIT_ASSERT_NULL(test, parse(test, &word, cases[i][0]));
		KUNIT_EXPECT_EQ(test, word.exclude, *cases[i][0] == '!');
		KUNIT_EXPECT_STREQ(test, word.name ?: "", cases[i][1]);
		KUNIT_EXPECT_STREQ(test, word.module ?: "", cases[i][2]);
	}
}

static void ranges_and_bad_words(struct kunit *test)
{
	static const char *const bad[] = {
		"!", "!!f", ":mod:", "f:mod:.ko", "f:mod:a:b", "f\x1b", "\xc3\xa9", "-", "1-",
		"2-1", "1-2-3", "read-zero", "0-800000000000", "ffff7fffffffffff-ffffffffffffffff",
		"0-10000000000000000",
	};
	struct bt_word word;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_NOT_NULL_MSG(test, parse(test, &word, bad[i]), "%s", bad[i]);
	KUNIT_ASSERT_NULL(test, parse(test, &word, "0X7fffffffffff-FFFF800000000000"));
	KUNIT_EXPECT_TRUE(test, !word.name && !word.module);
	KUNIT_EXPECT_EQ(test, word.range.start, BIT_ULL(47) - 1);
	KUNIT_EXPECT_EQ(test, word.range.end, U64_MAX << 47);
}

static void any_word_is_refused_or_sound(struct kunit *test)
{
	static const char *const parts[] = { "!", ":mod:", "-", "0x", "f", "8", "*", "[", ".ko" };
	struct rnd_state random;
	struct bt_word word;
	unsigned int i, n;

	prandom_seed_state(&random, 1);
	for (i = 0; i < ROUNDS; i++) {
		char text[64] = "";

		for (n = 1 + prandom_u32_state(&random) % 6; n--;)
			strlcat(text, parts[prandom_u32_state(&random) % ARRAY_SIZE(parts)],
				sizeof(text));
		if (parse(test, &word, text))
			continue;
		KUNIT_EXPECT_TRUE(test, !word.name || *word.name);
		KUNIT_EXPECT_TRUE(test, !word.module || *word.module);
		KUNIT_EXPECT_LE(test, word.range.start, word.range.end);
	}
}

/* Sets are tried at both ends of the addresses too. */
static u64 base_of(unsigned int round)
{
	static const u64 bases[] = { 0, 0x1000, -64 };

	return bases[round % ARRAY_SIZE(bases)];
}

static u64 random_set(struct kunit *test, struct rnd_state *random, struct bt_set *set, u64 base)
{
	unsigned int nr = prandom_u32_state(random) % 24;
	u64 bitmap = 0;

	while (nr--) {
		unsigned int first = prandom_u32_state(random) % 64;
		unsigned int last = min(first + prandom_u32_state(random) % 6, 63U);

		KUNIT_ASSERT_EQ(test, bt_set_add(set, base + first, base + last), 0);
		bitmap |= GENMASK_ULL(last, first);
	}
	bt_set_settle(set);
	return bitmap;
}

static u64 bitmap_of(struct kunit *test, const struct bt_set *set, u64 base)
{
	u64 bitmap = 0;
	unsigned int i;

	for (i = 0; i < 64; i++)
		bitmap |= (u64)bt_set_has(set, base + i) << i;
	KUNIT_EXPECT_EQ(test, set->nr, hweight64(bitmap & ~(bitmap << 1)));
	return bitmap;
}

static void sets_subtract(struct kunit *test)
{
	struct rnd_state random;
	unsigned int i;

	prandom_seed_state(&random, 2);
	for (i = 0; i < ROUNDS; i++) {
		struct bt_set set = {}, holes = {};
		u64 wanted = random_set(test, &random, &set, base_of(i));

		wanted &= ~random_set(test, &random, &holes, base_of(i));
		KUNIT_EXPECT_EQ(test, bt_set_subtract(&set, &holes), 0);
		KUNIT_EXPECT_EQ(test, bitmap_of(test, &set, base_of(i)), wanted);
		bt_set_free(&set);
		bt_set_free(&holes);
	}
}

static void a_cover_fills_the_smallest_gaps(struct kunit *test)
{
	static const u64 starts[] = { 0, 2, 20, 23, 25, 50, 54 };
	struct range ranges[4];
	struct bt_set cover = { ranges, .room = ARRAY_SIZE(ranges) };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(starts); i++)
		bt_set_cover(&cover, starts[i], starts[i]);
	KUNIT_EXPECT_EQ(test, bitmap_of(test, &cover, 0),
			GENMASK_ULL(2, 0) | GENMASK_ULL(25, 20) | GENMASK_ULL(54, 50));
}

/* What the parts of a run add up to, as bitmaps from @base. */
struct parts {
	u64 base, starts, ends, branch_ends;
	unsigned int instructions;
};

static void add_part(void *ctx, const struct bt_record *part)
{
	struct parts *parts = ctx;
	unsigned int offset = part->from - parts->base;

	parts->starts |= bt_run_starts(part) << offset;
	parts->ends |= part->to << offset;
	parts->instructions += hweight64(part->to);
	if (part->kind == BT_RUN)
		parts->branch_ends |= BIT_ULL(bt_far_end(part) - parts->base);
}

static void a_run_keeps_the_instructions_that_start_inside(struct kunit *test)
{
	struct rnd_state random;
	unsigned int i;

	prandom_seed_state(&random, 3);
	for (i = 0; i < ROUNDS; i++) {
		struct bt_record run = { .from = base_of(i), .kind = BT_RUN };
		struct parts parts = { run.from };
		struct bt_set set = {};
		u64 inside = random_set(test, &random, &set, run.from), starts;
		bool has_branch;

		prandom_bytes_state(&random, &run.to, sizeof(run.to));
		starts = bt_run_starts(&run);
		has_branch = inside & BIT_ULL(fls64(starts) - 1);
		bt_set_clip(&set, &run, add_part, &parts);
		KUNIT_EXPECT_EQ(test, parts.starts, starts & inside);
		KUNIT_EXPECT_EQ(test, parts.ends & ~run.to, 0);
		KUNIT_EXPECT_EQ(test, parts.instructions, hweight64(starts & inside));
		KUNIT_EXPECT_EQ(test, parts.branch_ends, (u64)has_branch << (fls64(run.to) - 1));
		bt_set_free(&set);
	}
}

static struct kunit_case filter_cases[] = {
	KUNIT_CASE(names_and_modules),
	KUNIT_CASE(ranges_and_bad_words),
	KUNIT_CASE(any_word_is_refused_or_sound),
	KUNIT_CASE(sets_subtract),
	KUNIT_CASE(a_cover_fills_the_smallest_gaps),
	KUNIT_CASE(a_run_keeps_the_instructions_that_start_inside),
	{}
};

static struct kunit_suite filter_suite = {
	.name = "brtally_filter",
	.test_cases = filter_cases,
};

kunit_test_suite(filter_suite);
