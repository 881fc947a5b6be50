// SPDX-License-Identifier: GPL-2.0
/* Seeded properties of the order of functions, and of the pages that are counted for it. */
#include <kunit/test.h>
#include <stdio.h>
#include <stdlib.h>

#include "order/arrange.h"
#include "order/bits.h"
#include "order/kernel.h"
#include "order/plan.h"

#define NAME_SIZE	16

/* Functions that lie one after another. Function n is symbol n + 1, and is called "fn". */
struct program {
	struct bt_symbol *symbols;
	char *strings;
	u64 *bits;
	u32 nr, nr_intervals;
	size_t words;
};

static u32 below(u32 limit)
{
	return lrand48() % limit;
}

static struct program make_program(struct kunit *test, u32 nr, u32 nr_intervals)
{
	struct program p = { .nr = nr, .nr_intervals = nr_intervals };
	u64 address = 0x401000 + below(4096);

	p.words = bt_bits_words(nr_intervals);
	p.symbols = kunit_kcalloc(test, nr + 1, sizeof(*p.symbols), GFP_KERNEL);
	p.strings = kunit_kcalloc(test, nr + 1, NAME_SIZE, GFP_KERNEL);
	p.bits = kunit_kcalloc(test, nr * p.words, sizeof(u64), GFP_KERNEL);
	for (u32 i = 1; i <= nr; i++) {
		p.symbols[i].start = address;
		p.symbols[i].size = 1 + below(below(50) ? 400 : 9000);
		p.symbols[i].name = i * NAME_SIZE;
		sprintf(p.strings + i * NAME_SIZE, "f%u", i - 1);
		address += p.symbols[i].size;
	}
	return p;
}

static u64 *bits_of(const struct program *p, u32 function)
{
	return p->bits + function * p->words;
}

static bool runs(const struct program *p, u32 function, u32 interval)
{
	return bits_of(p, function)[interval / 64] >> interval % 64 & 1;
}

static void add_run(struct bt_plan *plan, const struct program *p)
{
	struct bt_usage usage = { p->symbols, p->strings, p->nr + 1, p->nr_intervals };

	for (u32 i = 0; i < p->nr; i++) {
		const struct bt_symbol *symbol = &p->symbols[i + 1];

		if (bt_bits_count(bits_of(p, i), p->words))
			bt_bits_or(bt_usage_add(&usage, i + 1, symbol->start, symbol->size)->bits,
				   bits_of(p, i), p->words);
	}
	bt_plan_add(plan, &usage);
	bt_usage_free(&usage);
}

/* The mean of the pages in our order, in per cent of the fewest that could hold what ran. */
static u64 per_cent_of_ideal(const struct bt_plan *plan, size_t run, const struct program *p)
{
	u64 *bytes = calloc(p->nr_intervals, sizeof(*bytes)), ours = 0, ideal = 0;
	u32 nr;
	struct bt_pages *pages = bt_plan_pages(plan, run, &nr);

	for (u32 i = 0; i < p->nr; i++)
		for (size_t n = 0; bt_bits_seek(bits_of(p, i), p->words, &n); n++)
			bytes[n] += p->symbols[i + 1].size;
	for (u32 i = 0; i < nr; i++) {
		ours += pages[i].after;
		ideal += DIV_ROUND_UP(bytes[i], BT_PAGE_SIZE);
	}
	free(pages);
	free(bytes);
	return 100 * ours / ideal;
}

static void expect_near_ideal(struct kunit *test, const struct program *p, u64 most)
{
	struct bt_plan plan = {};
	u64 per_cent;

	add_run(&plan, p);
	bt_plan_make(&plan);
	per_cent = per_cent_of_ideal(&plan, 0, p);
	kunit_info(test, "%u functions, %u intervals: %llu%% of the ideal", p->nr, p->nr_intervals,
		   per_cent);
	KUNIT_EXPECT_LE(test, per_cent, most);
	bt_plan_free(&plan);
}

static void scatter(struct program *p, u32 one_in)
{
	for (u32 i = 0; i < p->nr; i++)
		for (u32 interval = 0; interval < p->nr_intervals; interval++)
			if (!below(one_in))
				bt_bits_set(bits_of(p, i), interval);
}

/* Each function has a phase, and skips one in @skips of its intervals, or none if that is 0. */
static void give_phases(struct program *p, u32 nr_phases, u32 skips)
{
	u32 length = p->nr_intervals / nr_phases;

	for (u32 i = 0; i < p->nr; i++) {
		u32 first = below(nr_phases) * length;

		for (u32 interval = first; interval < first + length; interval++)
			if (!skips || below(skips))
				bt_bits_set(bits_of(p, i), interval);
	}
}

static void order_depends_only_on_the_items(struct kunit *test)
{
	for (int seed = 0; seed < 60; seed++) {
		struct bt_item *items, *shuffled;
		struct program p;
		u8 *seen;

		srand48(seed);
		p = make_program(test, seed ? below(200) : 2500, 1 + below(130));
		scatter(&p, 1 + below(20));
		items = kunit_kcalloc(test, 2 * p.nr, sizeof(*items), GFP_KERNEL);
		shuffled = items + p.nr;
		seen = kunit_kzalloc(test, p.nr, GFP_KERNEL);
		for (u32 i = 0; i < p.nr; i++) {
			u32 other = below(i + 1);

			items[i] = (struct bt_item){ bits_of(&p, i), p.symbols[i + 1].size - 1, i };
			shuffled[i] = shuffled[other];
			shuffled[other] = items[i];
		}
		bt_arrange(items, p.nr, p.words);
		bt_arrange(shuffled, p.nr, p.words);
		for (u32 i = 0; i < p.nr; i++) {
			KUNIT_ASSERT_EQ_MSG(test, items[i].id, shuffled[i].id, "seed %d", seed);
			KUNIT_ASSERT_EQ_MSG(test, seen[items[i].id]++, 0, "seed %d", seed);
			KUNIT_EXPECT_PTR_EQ(test, items[i].bits, bits_of(&p, items[i].id));
		}
	}
}

/* The slow way: a mark for each page of each function that runs. */
static u32 pages_of(const struct program *p, const u64 *starts, u32 interval)
{
	u8 touched[2048] = {};
	u32 pages = 0;

	for (u32 i = 0; i < p->nr; i++) {
		u64 last = (starts[i] + p->symbols[i + 1].size - 1) / BT_PAGE_SIZE;

		for (u64 n = starts[i] / BT_PAGE_SIZE; runs(p, i, interval) && n <= last; n++) {
			pages += !touched[n];
			touched[n] = true;
		}
	}
	return pages;
}

static void pages_are_those_of_the_layouts(struct kunit *test)
{
	for (int seed = 0; seed < 40; seed++) {
		u64 before[300], after[300] = {}, address = 0;
		struct bt_plan plan = {};
		struct bt_pages *pages;
		struct program p;
		u32 nr;

		srand48(seed);
		p = make_program(test, 1 + below(ARRAY_SIZE(before)), 1 + below(130));
		scatter(&p, 1 + below(100));
		add_run(&plan, &p);
		bt_plan_make(&plan);
		for (u32 i = 0; i < p.nr; i++)
			before[i] = p.symbols[i + 1].start;
		for (size_t i = 0; i < plan.nr_entries; i++) {
			u32 function = atoi(plan.entries[i]->name + 1);

			after[function] = address;
			address += p.symbols[function + 1].size;
		}
		pages = bt_plan_pages(&plan, 0, &nr);
		KUNIT_EXPECT_EQ(test, nr, p.nr_intervals);
		for (u32 i = 0; i < nr; i++) {
			KUNIT_ASSERT_EQ(test, pages[i].before, pages_of(&p, before, i));
			KUNIT_ASSERT_EQ(test, pages[i].after, pages_of(&p, after, i));
		}
		free(pages);
		bt_plan_free(&plan);
	}
}

static void phases_get_pages_of_their_own(struct kunit *test)
{
	struct program p;

	srand48(1);
	p = make_program(test, 3000, 100);
	give_phases(&p, 5, 0);
	expect_near_ideal(test, &p, 103);
}

/* No two functions have the same bits, and there are too many to compare all pairs. */
static void phases_show_through_noise(struct kunit *test)
{
	struct program p;

	srand48(2);
	p = getenv("SOAK") ? make_program(test, 500000, 4096) : make_program(test, 4500, 256);
	give_phases(&p, 8, 10);
	expect_near_ideal(test, &p, 120);
}

/* Sorting by time would be ideal here. */
static void a_sliding_window_is_followed(struct kunit *test)
{
	struct program p;

	srand48(3);
	p = make_program(test, 4000, 500);
	for (u32 i = 0; i < p.nr; i++) {
		u32 first = below(p.nr_intervals - 50);

		for (u32 interval = first; interval < first + 50; interval++)
			bt_bits_set(bits_of(&p, i), interval);
	}
	expect_near_ideal(test, &p, 115);
}

/* Each run splits the functions in another way, and has them at other addresses. */
static void runs_are_joined_by_name(struct kunit *test)
{
	struct program p[2];
	struct bt_plan plan = {};

	for (int run = 0; run < 2; run++) {
		srand48(4);
		p[run] = make_program(test, 3000, 66);
		srand48(run);
		give_phases(&p[run], 3, 0);
		for (u32 i = 1; i <= p[run].nr; i++)
			p[run].symbols[i].start += run * 0x7f0000200000;
		add_run(&plan, &p[run]);
	}
	bt_plan_make(&plan);
	KUNIT_EXPECT_EQ(test, plan.nr_entries, 3000);
	for (int run = 0; run < 2; run++)
		KUNIT_EXPECT_LE(test, per_cent_of_ideal(&plan, run, &p[run]), 105);
	bt_plan_free(&plan);
}

static void namesakes_move_together(struct kunit *test)
{
	struct program p = make_program(test, 3, 1);
	struct bt_plan plan = {};

	p.symbols[3].name = p.symbols[1].name;
	bt_bits_set(bits_of(&p, 2), 0);
	add_run(&plan, &p);
	bt_plan_make(&plan);
	KUNIT_ASSERT_EQ(test, plan.nr_entries, 1);
	KUNIT_EXPECT_EQ(test, plan.entries[0]->size, p.symbols[1].size + p.symbols[3].size);
	bt_plan_free(&plan);
}

static struct bt_symbol kernel_symbols[] = {
	{},
	{ 0xffffffff81005000, 0x20, .name = 1 },
	{ 0xffffffffc0001000, 0x30, .name = 1, .module = 10 },
	{ 0xffffffff81001010, 0x40, .name = 1 },
	{ 0xffffffff81001000, 0x10, .next = 3, .name = 15 },
	{ 0xffffffffc0000000, 0x50, .name = 6, .module = 10 },
	{ 0xffffffff81009000, 0x60, .name = 26 },
};

/* Returns "ADDRESS:BITS " for each piece, or what is wrong. */
static const char *read_view(struct kunit *test, const char *module, const char *view)
{
	const struct bt_profile profile = {
		.symbols = kernel_symbols,
		.nr_symbols = ARRAY_SIZE(kernel_symbols),
		.strings = "\0read\0a b\0ext4\0__pfx_read\0idle",
	};
	char *text = strdup(view), *result = kunit_kzalloc(test, 200, GFP_KERNEL);
	struct bt_usage usage = {};
	unsigned int line;

	if (bt_kernel_usage(&usage, &profile, module, text, &line))
		sprintf(result, "line %u", line);
	for (size_t i = 0; i < usage.nr_pieces; i++)
		sprintf(result + strlen(result), "%x:%llx ", (u32)usage.pieces[i].address,
			usage.pieces[i].bits[0]);
	bt_usage_free(&usage);
	free((void *)usage.symbols);
	free(text);
	return result;
}

static void the_kernels_view_is_read(struct kunit *test)
{
	const char *view = "# exact\n100 read\n011 a\\040b [ext4]\n010 read [ext4]\n001 read\n";

	KUNIT_EXPECT_STREQ(test, read_view(test, "", view), "81001010:5 81005000:5 ");
	KUNIT_EXPECT_STREQ(test, read_view(test, "ext4", view), "c0000000:6 c0001000:2 ");
	KUNIT_EXPECT_STREQ(test, read_view(test, "xfs", view), "");
	KUNIT_EXPECT_STREQ(test, read_view(test, "", "#\n10 read\n1 idle\n"), "line 3");
	KUNIT_EXPECT_STREQ(test, read_view(test, "", "10 read ext4\n"), "line 1");
	KUNIT_EXPECT_STREQ(test, read_view(test, "", "read\n"), "line 1");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(order_depends_only_on_the_items),
	KUNIT_CASE(pages_are_those_of_the_layouts),
	KUNIT_CASE(phases_get_pages_of_their_own),
	KUNIT_CASE(phases_show_through_noise),
	KUNIT_CASE(a_sliding_window_is_followed),
	KUNIT_CASE(runs_are_joined_by_name),
	KUNIT_CASE(namesakes_move_together),
	KUNIT_CASE(the_kernels_view_is_read),
	{}
};

static struct kunit_suite suite = { .name = "order", .test_cases = cases };
kunit_test_suite(suite);
