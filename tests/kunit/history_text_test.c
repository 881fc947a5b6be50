// SPDX-License-Identifier: GPL-2.0
/* The text of each feature. See pt_script.h for the notation; each 0x10 bytes are a function. */
#include <kunit/test.h>

#include "history_rig.h"
#include "pt_script.h"

#define TIME_COLUMNS	16

/* 0: call 10; 5: jne 0; 7: sysret; 10: je 12; 12: ret */
#define CALLER		"e8 0b 00 00 00 75 f9 48 0f 07 @10 74 00 c3"
/* 20: je 22; 22: iret */
#define HANDLER		" @20 74 00 48 cf"

#define TICK		" fup:12 tip:20 "

#define RETPOLINE	" @10 e8 01 00 00 00 cc 48 89 04 24 c3 "

#define AND_BACK	" stop:10 'long\tname out:8 'sh in:7 pge:10 tnt:1 tip:5 tnt:0 stop:7"
#define NAMES(...)	((const char * const []){ __VA_ARGS__, "" })

static struct history_rig *start(struct kunit *test, const char *code, const char * const *names,
				 const char *trace)
{
	struct history_rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct pt_script *script = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	pt_set_code(test, code);
	pt_set_trace(test, trace);
	history_rig_start(rig, &script->input);
	rig->names = names;
	for (rig->nr_names = 0; !names[rig->nr_names] || *names[rig->nr_names];)
		rig->nr_names++;
	return rig;
}

static struct bt_history *open_history(struct history_rig *rig)
{
	return bt_history_open(&rig->window, history_memory(rig, BT_HISTORY_MIN_MEMORY),
			       BT_HISTORY_MIN_MEMORY);
}

/* The lines, without their first @skipped columns, and without the sizes of functions. */
static void expect_from(struct kunit *test, struct history_rig *rig, size_t skipped,
			const char *expected)
{
	struct bt_history *history = open_history(rig);
	struct seq_file *m = history_file(rig);

	while (bt_history_next(history)) {
		char *from, *to = m->buf + m->count;

		bt_history_show(m, history);
		for (from = to + skipped; from < m->buf + m->count; *to++ = *from++)
			from += str_has_prefix(from, "/0x10");
		memset(to, 0, from - to);
		m->count = to - m->buf;
	}
	KUNIT_EXPECT_STREQ(test, rig->text, expected);
}

static void expect(struct kunit *test, struct history_rig *rig, const char *expected)
{
	expect_from(test, rig, TIME_COLUMNS, expected);
}

static void history_is_a_call_tree(struct kunit *test)
{
	expect(test, start(test, CALLER, NAMES("a", "b"), "sync pge:0 tnt:1 tip:5 tnt:0 pgd"),
	       "enter a\n"
	       "  call b from a+0x0\n"
	       "    taken b+0x0\n"
	       "    return to a+0x5\n"
	       "  not-taken a+0x5\n"
	       "leave\n");
}

static void history_returns_above_its_start(struct kunit *test)
{
	expect(test, start(test, CALLER, NAMES("a", "b"), "sync:10 tnt:0 tip:5 tnt:0 stop:7"),
	       "  resume at b+0x0\n"
	       "  not-taken b+0x0\n"
	       "  return to a+0x5\n"
	       "not-taken a+0x5\n");
}

static void history_sees_through_thunks_and_padding(struct kunit *test)
{
	/* a calls a retpoline, which lands in b's padding; b returns through a thunk. */
	expect(test, start(test, "e8 0b 00 00 00 74 00 90" RETPOLINE "@2e 90 90 74 00 eb 0c @40 c3",
			   NAMES("a", "__x86_indirect_thunk_rax", "__pfx_b", "b",
				 "__x86_return_thunk"),
			   "sync:0 tip:2e tnt:1 tip:5 tnt:0 stop:7"),
	       "resume at a+0x0\n"
	       "call b from a+0x0\n"
	       "  taken b+0x0\n"
	       "  return to a+0x5\n"
	       "not-taken a+0x5\n");
}

static void history_shows_tail_calls_but_not_cold_parts(struct kunit *test)
{
	expect(test, start(test, "eb 0e @10 74 0e @20 eb 00 ff 20 90", NAMES("a", "a.cold", "b"),
			   "sync:0 tnt:1 tip:24 stop:24"),
	       "resume at a+0x0\n"
	       "taken a.cold+0x0\n"
	       "jump b from a.cold+0x0\n"
	       "jump b+0x4 from b+0x2\n");
}

static void history_leaves_out_its_own_code_and_checkers(struct kunit *test)
{
	static const char trace[] = "sync:0 stop:10 'hi\\\nthere marker pge:10 tnt:1 tip:5 tnt:0";

	expect(test, start(test, CALLER, NAMES("a", "own"), trace),
	       "resume at a+0x0\n"
	       "  marker hi\\134\\012there\n"
	       "not-taken a+0x5\n");
	expect(test, start(test, CALLER, NAMES("a", "__asan_load8"), "sync:0 tnt:110"),
	       "resume at a+0x0\n"
	       "not-taken a+0x5\n");
	expect(test, start(test, CALLER, NAMES("a", "lock_acquire"), "sync:0 tnt:110"),
	       "resume at a+0x0\n"
	       "call lock_acquire from a+0x0\n"
	       "not-taken a+0x5\n");
}

static void history_shows_interrupts_and_ptwrites(struct kunit *test)
{
	expect(test, start(test, "e8 0b 00 00 00 @10 74 00 f3 0f ae e0 c3" HANDLER,
			   NAMES("a", "b", "irq"),
			   "sync:0 fup:10 tip:20 tnt:0 tip:10 tnt:1 02 12 2a 00 00 00"),
	       "resume at a+0x0\n"
	       "call b from a+0x0\n"
	       "  interrupt irq at b+0x0\n"
	       "    not-taken irq+0x0\n"
	       "    iret to b+0x0\n"
	       "  taken b+0x0\n"
	       "  ptwrite 0x2a\n");
}

static void history_keeps_each_depth_apart(struct kunit *test)
{
	expect(test, start(test, CALLER, NAMES("a", "own"),
			   "sync:0 stop:10 'sh out:7 'sh in:8 pge:10 tnt:1 tip:5 tnt:1" AND_BACK),
	       "task sh-7\n"
	       "resume at a+0x0\n"
	       "                task long\\011name-8\n"
	       "                return to a+0x5\n"
	       "              taken a+0x5\n"
	       "  task sh-7\n"
	       "not-taken a+0x5\n");
}

static void history_folds_nested_loops(struct kunit *test)
{
	/* b loops three times in each of a's four turns. */
	expect(test, start(test, "e8 0b 00 00 00 75 f9 90 @10 74 fe c3", NAMES("a", "b"),
			   "sync:0 tnt:111011 tnt:111011 tnt:111011 tnt:111011 stop:0"),
	       "resume at a+0x0\n"
	       "call b from a+0x0\n"
	       "  taken b+0x0\n"
	       "  loop x3 of the last line\n"
	       "  not-taken b+0x0\n"
	       "  return to a+0x5\n"
	       "taken a+0x5\n"
	       "loop x4 of the last 6 lines\n");
}

static void history_shows_gaps_in_place(struct kunit *test)
{
	struct history_rig *rig = start(test, CALLER, NAMES("a", NULL),
					"sync:0 tnt:11 ovf fup:5 tnt:0 stop:7 gap:6");
	u64 loss[BT_NR_LOSSES] = {};

	expect(test, rig,
	       "resume at a+0x0\n"
	       "call 0xffffffff81000010 from a+0x0\n"
	       "  taken 0xffffffff81000010\n"
	       "  gap (overflow) at a+0x5\n"
	       "                resume at a+0x5\n"
	       "                not-taken a+0x5\n"
	       "                gap (untraced NMI)\n");
	bt_history_add_losses(open_history(rig), loss);
	KUNIT_EXPECT_TRUE(test, loss[BT_LOSS_OVERFLOW] == 1 && loss[BT_LOSS_NMI] == 1);
}

/* Only the first function is traced. */
static struct history_rig *filtered(struct history_rig *rig, enum bt_ending ending, u64 end_ip)
{
	rig->window.config.nr_ranges = 1;
	rig->window.config.ranges[0].first = PT_BASE;
	rig->window.config.ranges[0].last = PT_BASE + 0xf;
	rig->window.ending = ending;
	rig->window.end_ip = end_ip;
	return rig;
}

static void history_follows_an_ip_filter(struct kunit *test)
{
	struct history_rig *rig = start(test, CALLER, NAMES("a", "b"),
					"sync pge:0 pgd:10 pge:5 tnt:0 stop:7");

	expect(test, filtered(rig, BT_END_AT_FREEZE, 0),
	       "enter a\n"
	       "  call b from a+0x0\n"
	       "  not-taken a+0x5\n");
}

static void history_enters_an_ip_filter_at_address_zero(struct kunit *test)
{
	struct history_rig *rig = start(test, CALLER, NAMES("a", "b"),
					"sync 71 00 00 00 00 00 00 tnt:1");

	/* The rig's names repeat all over the addresses. */
	expect(test, filtered(rig, BT_END_AT_FREEZE, 0), "enter a\n  gap (unreadable code)\n");
}

static void history_ends_at_the_bug_under_an_ip_filter(struct kunit *test)
{
	/* a leaves by a tail call, and is entered again. An interrupt passes, and then it traps. */
	static const char code[] = "74 00 74 00 eb 0a @10 c3";
	static const char trace[] =
		"sync pge:0 tnt:11 pgd:10 pge:0 tnt:0 stop:2 pge:2 tnt:0 stop:4";
	struct history_rig *rig = start(test, code, NAMES("a", "b"), trace);

#define FIRST_CALL	"enter a\n  taken a+0x0\n  taken a+0x2\n  jump b from a+0x4\n"
	expect(test, filtered(rig, BT_END_AT_INTERRUPT, PT_BASE + 4),
	       FIRST_CALL "enter a\n  not-taken a+0x0\n  not-taken a+0x2\n  end at a+0x4\n");
	expect(test, filtered(rig, BT_END_AT_CALL, PT_BASE + 1), FIRST_CALL);
}

static void history_shows_a_pause(struct kunit *test)
{
	expect(test, start(test, CALLER, NAMES("a", "own"),
			   "sync:0 stop:10 pause sync pge:10 tnt:1 tip:5 tnt:0"),
	       "resume at a+0x0\n"
	       "  paused\n"
	       "                return to a+0x5\n"
	       "              not-taken a+0x5\n");
}

#define PIP(non_root)	" 02 43 0" #non_root " 00 00 00 00 00 "

static void history_leaves_out_guests_and_their_clocks(struct kunit *test)
{
	static const char trace[] = "psb tsc:999" PIP(1) "fup:0 psbend tnt:1 tsc:9999 fup:12" PIP(0)
				    "tsc:5 tip:10 tnt:0 stop:12";

	expect_from(test, start(test, CALLER, NAMES("a", "b"), trace), 0,
		    "    0.000000005 enter b\n"
		    "    0.000000005   not-taken b+0x0\n");
}

static void history_reads_each_version_of_text(struct kunit *test)
{
	static const u8 patched[] = { 0x90, 0x74, 0x00, 0x90 };
	const struct pt_input input = { PT_BASE, patched, sizeof(patched) };
	struct history_rig *rig = start(test, "74 00 90", NAMES("a"),
					"sync:0 tnt:1 stop:2 text:1 sync:0 tnt:0 stop:3 text:2");

	rig->new_input = &input;
	expect(test, rig,
	       "resume at a+0x0\n"
	       "taken a+0x0\n"
	       "resume at a+0x0 [new]\n"
	       "not-taken a+0x1 [new]\n");
	rig->window.oldest_version = 2;
	expect(test, rig,
	       "resume at a+0x0 [new]\n"
	       "not-taken a+0x1 [new]\n");
	bt_history_show_window(history_file(rig), open_history(rig));
	KUNIT_EXPECT_NOT_NULL(test, strstr(rig->text, "older history is cut off"));
}

static void history_ends_at_the_bug(struct kunit *test)
{
	/* a calls b, which is struck; the handler calls into brtally. */
	static const char code[] = CALLER " @20 74 00 e8 09 00 00 00 @30 90";
	static const char trace[] = "sync:0 tnt:1 fup:12 tip:20 tnt:0 stop:30";
	static const char at_fault[] = "resume at a+0x0\n"
				       "call b from a+0x0\n"
				       "  taken b+0x0\n"
				       "  end at b+0x2\n";
	struct history_rig *rig = start(test, code, NAMES("a", "b", "fault", "own"), trace);

	rig->window.ending = BT_END_AT_INTERRUPT;
	expect(test, rig, at_fault);
	rig->window.end_ip = PT_BASE + 0x12;
	expect(test, rig, at_fault);

	/* The function that reports is known by its address, or by its name. */
	rig->window.ending = BT_END_AT_CALL;
	rig->window.end_ip = PT_BASE + 0x10;
	expect(test, rig, "resume at a+0x0\nend at a+0x0\n");
	rig = start(test, code, NAMES("a", "report", "fault", "own"), trace);
	rig->window.ending = BT_END_AT_CALL;
	expect(test, rig, "resume at a+0x0\nend at a+0x0\n");
	rig = start(test, code, NAMES("a", "b", "asm_exc_invalid_op", "own"), trace);
	rig->window.ending = BT_END_AT_CALL;
	expect(test, rig, at_fault);
}

static void history_keeps_an_interrupt_that_struck_a_checker(struct kunit *test)
{
	/* a calls a checker, which is struck; the handler calls what reports. */
	static const char code[] = CALLER " @20 74 00 e8 09 00 00 00 @30 90";
	static const char trace[] = "sync:0 tnt:1 fup:12 tip:20 tnt:0 stop:30";
	struct history_rig *rig;

	rig = start(test, code, NAMES("a", "lock_acquire", "asm_sysvec_x", "report"), trace);
	rig->window.ending = BT_END_AT_CALL;
	expect(test, rig,
	       "resume at a+0x0\n"
	       "call lock_acquire from a+0x0\n"
	       "  interrupt asm_sysvec_x at lock_acquire+0x2\n"
	       "    not-taken asm_sysvec_x+0x0\n"
	       "    end at asm_sysvec_x+0x2\n");

	/* A breakpoint is the checker's own. */
	rig = start(test, code, NAMES("a", "lock_acquire", "asm_exc_int3", "report"), trace);
	rig->window.ending = BT_END_AT_CALL;
	expect(test, rig, "resume at a+0x0\nend at a+0x0\n");
}

static void history_tells_times(struct kunit *test)
{
	/* The call has no packet, so it is not dated by the one that proves it. */
	static const char trace[] =
		"psb tsc:100 fup:0 psbend tsc:110 tnt:1 tsc:130 tip:5 tsc:120 tnt:0 tsc:140 stop:7";
	struct history_rig *rig = start(test, CALLER, NAMES("a", "b"), trace);

	rig->window.anchor_tsc = 0x7f00000000000110;
	rig->window.anchor_ns = 12000000000;
	expect_from(test, rig, 0,
		    "   11.999999984 resume at a+0x0\n"
		    "   11.999999984 call b from a+0x0\n"
		    "   12.000000000   taken b+0x0\n"
		    "   12.000000032   return to a+0x5\n"
		    "   12.000000032 not-taken a+0x5\n");
	bt_history_show_window(history_file(rig), open_history(rig));
	KUNIT_EXPECT_STREQ(test, rig->text,
			   "# cpu 0: 11.999999984 to 12.000000048, times uncertain by 48 ns (99% of branches), at worst 48 ns\n");
}

static void history_merges_cpus_by_time(struct kunit *test)
{
	static const char code[] = CALLER HANDLER;
	struct history_rig *a, *b;
	struct bt_history *histories[2];
	struct bt_merge merge;

	a = start(test, code, NAMES("a", "b", "asm_sysvec_x"),
		  "psb tsc:1 fup:10 psbend tsc:3 fup:10 tip:20 tsc:5 tnt:1 stop:22 'sh out:7");
	a->window.trace = memcpy(a->memory, a->window.trace, a->window.size);
	b = start(test, code, NAMES("a", "__do_softirq", "c"),
		  "psb tsc:2 fup:0 psbend tsc:4 tnt:0 stop:12");
	b->window.cpu = 12;
	histories[0] = open_history(b);
	histories[1] = open_history(a);
	bt_merge_init(&merge, histories, ARRAY_SIZE(histories));
	history_file(a);
	while (bt_merge_next(&merge))
		bt_merge_show(&a->file, &merge);
	KUNIT_EXPECT_STREQ(test, a->text,
			   "              sh-7       [000] task        0.000000001: task sh-7\n"
			   "              sh-7       [000] task        0.000000001: resume at b+0x0/0x10\n"
			   "           <...>-?       [012] task        0.000000002: resume at a+0x0/0x10\n"
			   "           <...>-?       [012] task        0.000000002: call __do_softirq from a+0x0/0x10\n"
			   "              sh-7       [000] task        0.000000003: interrupt asm_sysvec_x at b+0x0/0x10\n"
			   "           <...>-?       [012] softirq     0.000000004:   not-taken __do_softirq+0x0/0x10\n"
			   "              sh-7       [000] hardirq     0.000000005:   taken asm_sysvec_x+0x0/0x10\n");
}

static void history_gives_the_log_no_address(struct kunit *test)
{
	static const char trace[] =
		"psb tsc:1 fup:0 psbend tnt:1 fup:12 tip:20 tnt:0 stop:22 'sh out:7";
	struct history_rig *rig = start(test, CALLER HANDLER, NAMES("a", NULL, "irq"), trace);

	KUNIT_EXPECT_STREQ(test, history_tail(rig, 3),
			   "# cpu 0: the last 3 lines, starting in sh-7\n"
			   "0.000000001 taken ?\n"
			   "0.000000001 interrupt irq at ?\n"
			   "0.000000001   not-taken irq+0x0/0x10\n");
	rig->window.size = 0;
	KUNIT_EXPECT_STREQ(test, history_tail(rig, 3), "# cpu 0: nothing was traced\n");
}

static void history_spares_the_log_an_interrupt_that_ended(struct kunit *test)
{
	static const char trace[] = "psb tsc:1 fup:0 psbend tnt:1" TICK "tnt:0 tip:12" TICK
				    "tnt:1 stop:22";
	struct history_rig *rig = start(test, CALLER HANDLER, NAMES("a", "b", "asm_sysvec_x"),
					trace);

	KUNIT_EXPECT_STREQ(test, history_tail(rig, 4),
			   "# cpu 0: the last 4 lines\n"
			   "0.000000001 taken b+0x0/0x10\n"
			   "0.000000001 interrupt asm_sysvec_x at b+0x2/0x10\n"
			   "0.000000001 interrupt asm_sysvec_x at b+0x2/0x10\n"
			   "0.000000001   taken asm_sysvec_x+0x0/0x10\n");

	/* Only the end tells that the first one has ended. */
	rig->window.ending = BT_END_AT_INTERRUPT;
	KUNIT_EXPECT_STREQ(test, history_tail(rig, 3),
			   "# cpu 0: the last 3 lines\n"
			   "0.000000001 taken b+0x0/0x10\n"
			   "0.000000001 interrupt asm_sysvec_x at b+0x2/0x10\n"
			   "0.000000001 end at b+0x2/0x10\n");
}

static void history_keeps_to_its_limit_of_work(struct kunit *test)
{
	struct history_rig *rig = start(test, CALLER, NAMES("a", "b"), "sync:0 tnt:111111");

	rig->window.max_work = 20;
	bt_history_show_window(history_file(rig), open_history(rig));
	KUNIT_EXPECT_NOT_NULL(test, strstr(rig->text, "stopped before the end"));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(history_is_a_call_tree),
	KUNIT_CASE(history_returns_above_its_start),
	KUNIT_CASE(history_sees_through_thunks_and_padding),
	KUNIT_CASE(history_shows_tail_calls_but_not_cold_parts),
	KUNIT_CASE(history_leaves_out_its_own_code_and_checkers),
	KUNIT_CASE(history_shows_interrupts_and_ptwrites),
	KUNIT_CASE(history_keeps_each_depth_apart),
	KUNIT_CASE(history_folds_nested_loops),
	KUNIT_CASE(history_shows_gaps_in_place),
	KUNIT_CASE(history_follows_an_ip_filter),
	KUNIT_CASE(history_enters_an_ip_filter_at_address_zero),
	KUNIT_CASE(history_ends_at_the_bug_under_an_ip_filter),
	KUNIT_CASE(history_shows_a_pause),
	KUNIT_CASE(history_leaves_out_guests_and_their_clocks),
	KUNIT_CASE(history_reads_each_version_of_text),
	KUNIT_CASE(history_ends_at_the_bug),
	KUNIT_CASE(history_keeps_an_interrupt_that_struck_a_checker),
	KUNIT_CASE(history_tells_times),
	KUNIT_CASE(history_merges_cpus_by_time),
	KUNIT_CASE(history_gives_the_log_no_address),
	KUNIT_CASE(history_spares_the_log_an_interrupt_that_ended),
	KUNIT_CASE(history_keeps_to_its_limit_of_work),
	{}
};

static struct kunit_suite history_text_suite = {
	.name = "history_text",
	.init = pt_script_init,
	.test_cases = cases,
};

kunit_test_suite(history_text_suite);
