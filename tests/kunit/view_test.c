// SPDX-License-Identifier: GPL-2.0
/* The text of the views, from made-up records. */
#include <kunit/test.h>
#include <linux/seq_file.h>

#include "view/edges.h"
#include "view/function.h"
#include "view/named.h"
#include "view/verdict.h"

enum {
	NONE, CALLER, PADDING, CALLEE, THUNK, LABEL, OWN, LOAD_1, LOAD_2, OTHER, ODD, LONE_PADDING,
	MAP_1, MAP_2, REPLACED, NR_SYMBOLS
};

static const struct {
	u64 start;
	u32 size, next;
	const char *name, *module;
} code[NR_SYMBOLS] = {
	[NONE]    = { 0, 0, NONE, "", "" },
	[CALLER]  = { 0x1000, 0x100, NONE, "caller", "" },
	[PADDING] = { 0x1100, 0x10, CALLEE, "__pfx_callee", "" },
	[CALLEE]  = { 0x1110, 0x8, LABEL, "callee", "" },
	[LABEL]   = { 0x1118, 0x20, NONE, "label", "" },
	[THUNK]   = { 0x2000, 0x20, NONE, "__x86_return_thunk", "" },
	[OWN]     = { 0x3000, 0x20, NONE, "decode", "brtally" },
	[LOAD_1]  = { 0x4010, 0x20, NONE, "probe", "driver" },
	[LOAD_2]  = { 0x5010, 0x20, NONE, "probe", "driver" },
	[OTHER]   = { 0x4010, 0x20, NONE, "probe", "other" },
	[ODD]     = { 0x6000, 0x20, NONE, "a b\n9\\", "m\x1b" },
	[LONE_PADDING] = { 0x7000, 0x10, NONE, "__pfx_far", "" },
	[MAP_1]   = { 0x10000, 7, NONE, "/lib/a_return_thunk", "" },
	[MAP_2]   = { 0x20040, 7, NONE, "/lib/a_return_thunk", "" },
	[REPLACED] = { 0x10000, 8, NONE, "/lib/a_return_thunk", "" },
};

struct fixture {
	struct bt_profile profile;
	struct bt_record records[16];
	struct bt_ends ends[16];
	struct bt_symbol symbols[NR_SYMBOLS];
	char strings[512];
	struct seq_file file;
	char text[512];
};

static int view_test_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);
	unsigned int i, used = 0;

	if (!f)
		return -ENOMEM;
	for (i = 0; i < NR_SYMBOLS; i++) {
		f->symbols[i] = (struct bt_symbol){ code[i].start, code[i].size, code[i].next };
		f->symbols[i].is_file = *code[i].name == '/';
		f->symbols[i].name = used;
		used += sprintf(f->strings + used, "%s", code[i].name) + 1;
		f->symbols[i].module = used;
		used += sprintf(f->strings + used, "%s", code[i].module) + 1;
	}
	f->profile = (struct bt_profile){ f->records, f->ends, f->symbols, f->strings };
	f->profile.nr_symbols = NR_SYMBOLS;
	test->priv = f;
	return 0;
}

static void add(struct kunit *test, struct bt_record record, u32 from, u32 to)
{
	struct fixture *f = test->priv;

	f->ends[f->profile.nr_records] = (struct bt_ends){ from, to };
	f->records[f->profile.nr_records++] = record;
}

static void edge(struct kunit *test, u16 kind, u32 from, u64 from_offset, u32 to, u64 to_offset,
		 u64 count)
{
	struct bt_record record = {
		code[from].start + from_offset, code[to].start + to_offset, count, .kind = kind
	};

	add(test, record, from, to);
}

static void run(struct kunit *test, u32 first, u64 offset, u32 last, u64 ends, u64 count)
{
	struct bt_record record = { code[first].start + offset, ends, count, .kind = BT_RUN };

	add(test, record, first, last);
}

static struct seq_file *blank_file(struct fixture *f)
{
	memset(f->text, 0, sizeof(f->text));
	f->file = (struct seq_file){ .buf = f->text, .size = sizeof(f->text) - 1 };
	return &f->file;
}

static const char *text_of(struct kunit *test, enum bt_view_kind kind)
{
	struct fixture *f = test->priv;
	struct seq_file *m = blank_file(f);
	struct bt_view view;
	size_t i;

	KUNIT_ASSERT_EQ(test, bt_view_build(&view, kind, &f->profile), 0);
	for (i = 0; i < view.nr_rows; i++)
		bt_view_show_row(m, &view, i);
	bt_view_free(&view);
	return f->text;
}

static void branches_go_by_site(struct kunit *test)
{
	edge(test, BT_TAKEN, CALLER, 0x20, CALLER, 0x30, 5);
	edge(test, BT_NOT_TAKEN, CALLER, 0x8, CALLER, 0xa, 2);
	edge(test, BT_NOT_TAKEN, CALLER, 0x20, CALLER, 0x22, 7);
	edge(test, BT_TAKEN, CALLEE, 0x2, THUNK, 0, 1);
	edge(test, BT_TAKEN, THUNK, 0x9, THUNK, 0x10, 1);
	edge(test, BT_TAKEN, OWN, 0x9, OWN, 0x10, 1);
	edge(test, BT_JUMP, CALLER, 0x40, CALLER, 0x50, 1);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_BRANCHES),
			   "1 0 callee+0x2/0x8\n0 2 caller+0x8/0x100\n5 7 caller+0x20/0x100\n");
}

static void calls_see_through_thunks_and_padding(struct kunit *test)
{
	edge(test, BT_CALL | BT_INTO_THUNK, CALLER, 0x10, NONE, 0x9000, 9);
	edge(test, BT_JUMP | BT_IN_THUNK, NONE, 0x9000, CALLEE, 0, 10);
	edge(test, BT_THUNK_CALL, CALLER, 0x10, CALLEE, 0, 9);
	edge(test, BT_THUNK_CALL, NONE, 0, CALLEE, 0, 1);
	edge(test, BT_CALL, CALLER, 0x20, PADDING, 0x7, 4);
	edge(test, BT_JUMP, CALLER, 0x30, LABEL, 0, 3);
	edge(test, BT_CALL, CALLER, 0x40, NONE, 0xa000, 2);
	edge(test, BT_JUMP, CALLEE, 0x3, THUNK, 0, 14);
	edge(test, BT_CALL, CALLER, 0x50, CALLER, 0x56, 32);
	edge(test, BT_CALL, CALLER, 0x60, OWN, 0, 1);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_CALLS),
			   "9 caller+0x10/0x100 callee\n4 caller+0x20/0x100 callee\n"
			   "3 caller+0x30/0x100 label\n2 caller+0x40/0x100 0xa000\n1 ? callee\n");
}

static void runs_are_shared_out(struct kunit *test)
{
	/* One instruction in the padding, two in the function, three after its end. */
	run(test, PADDING, 0x7, LABEL, BIT(8) | BIT(12) | GENMASK(18, 16) | BIT(20), 10);
	edge(test, BT_CALL, CALLER, 0x20, PADDING, 0x7, 10);
	run(test, THUNK, 0, THUNK, BIT(0), 10);
	run(test, CALLER, 0xc0, CALLER, BIT_ULL(63) | BIT(1), 50);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS),
			   "0 100 caller\n10 30 callee\n10 30 label\n");
}

static void a_loop_to_the_start_is_no_call(struct kunit *test)
{
	run(test, CALLER, 0, CALLER, BIT(1), 12);
	edge(test, BT_TAKEN, CALLER, 0, CALLER, 0, 9);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS), "3 12 caller\n");
}

static void a_breakpoint_hides_no_call(struct kunit *test)
{
	edge(test, BT_CALL, LABEL, 0x4, CALLER, 0, 5);
	run(test, CALLER, 0, CALLER, BIT(4), 3);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS), "5 3 caller\n");
}

static void reloads_sum_and_modules_stay_apart(struct kunit *test)
{
	edge(test, BT_TAKEN, LOAD_1, 0x4, LOAD_1, 0x8, 1);
	edge(test, BT_TAKEN, OTHER, 0x4, OTHER, 0x8, 2);
	edge(test, BT_TAKEN, LOAD_2, 0x4, LOAD_2, 0x8, 4);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_BRANCHES),
			   "5 0 probe+0x4/0x20 [driver]\n2 0 probe+0x4/0x20 [other]\n");
}

static void names_stay_text(struct kunit *test)
{
	run(test, ODD, 0, ODD, BIT(0), 1);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS),
			   "1 1 a\\040b\\0129\\134 [m\\033]\n");
}

static void a_file_is_one_function(struct kunit *test)
{
	edge(test, BT_CALL, MAP_1, 0x100, MAP_1, 0x200, 1);
	edge(test, BT_CALL, MAP_2, 0x100, MAP_2, 0x200, 2);
	edge(test, BT_JUMP, MAP_1, 0x300, REPLACED, 0, 9);
	run(test, MAP_1, 0, MAP_1, BIT(1) | BIT(20), 50);
	run(test, MAP_2, 0x200, MAP_2, BIT(1), 2);
	run(test, REPLACED, 0x200, REPLACED, BIT(1), 4);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS),
			   "3 102 /lib/a_return_thunk\n0 4 /lib/a_return_thunk\n");
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_CALLS),
			   "3 /lib/a_return_thunk+0x100 /lib/a_return_thunk+0x200\n");
}

static void a_filter_shows_only_calls_of_the_outside(struct kunit *test)
{
	struct fixture *f = test->priv;

	run(test, CALLER, 0, CALLER, BIT(1), 20);
	edge(test, BT_TAKEN | BT_FROM_OUTSIDE, LABEL, 0x4, CALLER, 0, 6);
	edge(test, BT_TAKEN | BT_TO_OUTSIDE, CALLER, 0x8, CALLEE, 0, 5);
	edge(test, BT_CALL | BT_TO_OUTSIDE, CALLER, 0x10, LONE_PADDING, 0x7, 4);
	edge(test, BT_CALL | BT_INTO_THUNK | BT_TO_OUTSIDE, CALLER, 0x20, THUNK, 0, 3);
	edge(test, BT_CALL | BT_INTO_THUNK | BT_TO_OUTSIDE, CALLER, 0x30, THUNK, 0, 2);
	edge(test, BT_THUNK_CALL | BT_TO_OUTSIDE, CALLER, 0x30, CALLEE, 0, 2);
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_FUNCTIONS), "20 20 caller\n");
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_BRANCHES), "5 0 caller+0x8/0x100\n");
	KUNIT_EXPECT_STREQ(test, text_of(test, BT_VIEW_CALLS),
			   "14 ? caller\n6 label+0x4/0x20 caller\n5 caller+0x8/0x100 callee\n"
			   "4 caller+0x10/0x100 far\n3 caller+0x20/0x100 ?\n"
			   "2 caller+0x30/0x100 callee\n");
	KUNIT_EXPECT_EQ(test, bt_edges_fold(f->records, f->profile.nr_records), 4);
}

static void edges_sum_by_address(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct seq_file *m = blank_file(f);
	size_t nr, i;

	edge(test, BT_TAKEN, LOAD_1, 0x4, LOAD_1, 0x8, 1);
	edge(test, BT_THUNK_CALL, CALLER, 0x10, CALLEE, 0, 9);
	edge(test, BT_JUMP, OTHER, 0x4, OTHER, 0x8, 2);
	edge(test, BT_RETURN | BT_IN_THUNK, THUNK, 0, OWN, 0x5, 3);
	run(test, CALLER, 0, CALLER, BIT(4), 3);
	nr = bt_edges_fold(f->records, f->profile.nr_records);
	for (i = 0; i < nr; i++)
		bt_edges_show(m, &f->records[i]);
	KUNIT_EXPECT_STREQ(test, (const char *)f->text, "2000 3005 3\n4014 4018 3\n");
}

static void only_the_kernel_has_thunks(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, bt_is_thunk("__x86_indirect_thunk_rax", ""));
	KUNIT_EXPECT_TRUE(test, bt_is_thunk("srso_safe_ret", ""));
	KUNIT_EXPECT_FALSE(test, bt_is_thunk("my_return_thunk", "driver"));
}

static void the_verdict_gives_reasons(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct seq_file *m = blank_file(f);
	u64 loss[BT_NR_LOSSES] = {};

	bt_verdict_show(m, loss);
	loss[BT_LOSS_OVERFLOW] = 2;
	loss[BT_LOSS_FULL_TABLE] = 1;
	bt_verdict_show(m, loss);
	KUNIT_EXPECT_STREQ(test, (const char *)f->text,
			   "# exact: yes\n# exact: no (overflow: 2, full table: 1)\n");
}

static struct kunit_case view_cases[] = {
	KUNIT_CASE(branches_go_by_site),
	KUNIT_CASE(calls_see_through_thunks_and_padding),
	KUNIT_CASE(runs_are_shared_out),
	KUNIT_CASE(a_loop_to_the_start_is_no_call),
	KUNIT_CASE(a_breakpoint_hides_no_call),
	KUNIT_CASE(reloads_sum_and_modules_stay_apart),
	KUNIT_CASE(names_stay_text),
	KUNIT_CASE(a_file_is_one_function),
	KUNIT_CASE(a_filter_shows_only_calls_of_the_outside),
	KUNIT_CASE(edges_sum_by_address),
	KUNIT_CASE(only_the_kernel_has_thunks),
	KUNIT_CASE(the_verdict_gives_reasons),
	{}
};

static struct kunit_suite view_suite = {
	.name = "brtally_view",
	.init = view_test_init,
	.test_cases = view_cases,
};

kunit_test_suite(view_suite);
