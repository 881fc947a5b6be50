// SPDX-License-Identifier: GPL-2.0
/* The rules of control flow. See pt_script.h for the notation. */
#include <kunit/test.h>

#include "decode/pt_packet.h"
#include "pt_script.h"

#define PIP_HOST	" 02 43 00 01 00 00 00 00 "
#define PIP_GUEST	" 02 43 01 02 00 00 00 00 "
#define ZEROS_47	" 02 a3 00 00 00 00 00 80 "
#define ONES_47		" 02 a3 ff ff ff ff ff ff "
#define ONES_18		" 02 a3 ff ff 07 00 00 00 "
#define TSX_BEGIN	" 99 21 "
#define TSX_COMMIT	" 99 20 "
#define TSX_ABORT	" 99 22 "

/* 0: nop; 1: jne 0; 3: jmp *(%rax); 5: nop */
#define LOOP		"90 75 fd ff 20 90"
/* 0: call 10; 5: nop; 6: jmp *(%rax); 10: nop; 11: ret */
#define CALLER		"e8 0b 00 00 00 90 ff 20 @10 90 c3"

static struct bt_pt_config *config(struct kunit *test)
{
	struct pt_script *script = test->priv;

	return &script->input.config;
}

static void filter(struct kunit *test, u64 first, u64 last)
{
	config(test)->nr_ranges = 1;
	config(test)->ranges[0].first = PT_BASE + first;
	config(test)->ranges[0].last = PT_BASE + last;
}

static void pt_counts_edges_runs_and_entries(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync pge:0 tnt:110 tip:0 stop:1",
		 "entry:0 taken:1:0*2 not_taken:1:3 jump:3:0 run:0:5*3 run:3:2 run_open:0:1");
	pt_check(test, "sync:0 02 a3 fe 07 00 00 00 00 stop:3", "taken:1:0*9 not_taken:1:3");
}

static void pt_counts_only_what_is_proved(struct kunit *test)
{
	pt_set_code(test, "74 00 eb 00 eb 00 90");
	pt_check(test, "sync:0 tnt:1", "taken:0:2");
	pt_check(test, "sync:0 tnt:1 sync:4", "taken:0:2 jump:2:4");
}

static void pt_follows_deferred_tips(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 tnt:01001 tip:0 tip:1 tip:0 stop:0",
		 "not_taken:1:3*3 taken:1:0*2 jump:3:0*2 jump:3:1");
	pt_check(test, "sync:0 tnt:01 tnt:1", "bad_trace");
	pt_check(test, "sync:0 tnt:01 stop:3", "bad_trace");
}

static void pt_follows_compressed_returns(struct kunit *test)
{
	pt_set_code(test, CALLER);
	pt_check(test, "sync:0 tnt:1 stop:6", "call:0:10 return:11:5");
	pt_check(test, "sync:0 tnt:0", "bad_trace");
	pt_check(test, "sync:0 sync:11 psb fup:11 psbend tnt:1", "call:0:10 bad_trace");

	/* The second return is to 5, not to 15, if the first one popped. */
	pt_set_code(test, "e8 0b 00 00 00 90 @10 e8 0b 00 00 00 @20 c3");
	pt_check(test, "sync:0 tip:20 tnt:1", "call:0:10 call:10:20 return:20:20 return:20:5");
	/* A call to the next instruction does not push. */
	pt_set_code(test, "e8 0b 00 00 00 90 @10 e8 00 00 00 00 58 c3");
	pt_check(test, "sync:0 tnt:1", "call:0:10 call:10:15 return:16:5");
}

/* Each MTC ends a step, so that the two returns differ in nothing but the stack. */
static void pt_returns_to_each_caller(struct kunit *test)
{
	pt_set_code(test, "e8 0b 00 00 00 e8 06 00 00 00 @10 74 00 c3");
	pt_check(test, "sync:0 tnt:0 59 00 tnt:1 59 00 tnt:0 59 00 tnt:1 59 00",
		 "call:0:10 call:5:10 not_taken:10:12*2 return:12:5 return:12:a");
}

static void pt_returns_from_deep_recursion(struct kunit *test)
{
	/* 0: je 7; 2: call 0; 7: ret. It calls 188 times, and the CPU remembers the last 64. */
	pt_set_code(test, "74 05 e8 f9 ff ff ff c3");
	pt_check(test, "sync:0" ZEROS_47 ZEROS_47 ZEROS_47 ZEROS_47 ONES_47 ONES_18,
		 "not_taken:0:2*bc call:2:0*bc taken:0:7 return:7:7*40");
}

static void pt_counts_no_edge_for_an_interrupt(struct kunit *test)
{
	pt_set_code(test, LOOP " @10 48 cf");
	pt_check(test, "sync:0 tnt:1 fup:0" PIP_HOST "tip:10 tip:0 fup:1 tip:10",
		 "taken:1:0 entry:10*2 far_return:10:0");
	/* The fault of a fetch needs no code. */
	pt_check(test, "sync:3 tip:999 fup:999 tip:10", "jump:3:999");
	/* The CPU met an INT3 where a call is being patched. */
	pt_set_code(test, "90 e8 0a 00 00 00 @10 48 cf");
	pt_check(test, "sync:0 fup:1 tip:10 pgd", "entry:10 run_open:0:1 run:10:2");
}

static void pt_follows_the_execution_mode(struct kunit *test)
{
	struct pt_script *script = test->priv;

	/* The bytes at 10 are MOVABS in 64-bit mode; else DEC, MOV and a branch. */
	script->input.base = 0x400000;
	pt_set_code(test, "48 cb @10 48 b8 00 00 00 00 74 00 74 00 75 00");
	pt_check(test, "psb 99 01 fup:0 psbend 99 02 tip:10 tnt:1", "far_return:0:10 taken:16:18");
	pt_check(test, "psb 99 01 fup:0 psbend 99 01 tip:10 tnt:1", "far_return:0:10 taken:1a:1c");
	pt_check(test, "psb 99 00 fup:10 psbend tnt:1", "taken:16:18");
	pt_check(test, "psb 99 02 fup:10 psbend psb 99 01 fup:10 psbend tnt:1",
		 "bad_trace taken:1a:1c");
}

static void pt_takes_the_target_of_jmpabs_from_the_trace(struct kunit *test)
{
	pt_set_code(test, "d5 00 a1 10 00 00 81 ff ff ff ff @10 90");
	pt_check(test, "sync:0 tip:10 stop:10", "jump:0:10");
}

static void pt_leaves_a_filter_range(struct kunit *test)
{
	filter(test, 0, 0xf);
	pt_set_code(test, CALLER);
	pt_check(test, "sync:0 pgd:10 pge:5 pgd:999", "call:0:10 jump:6:999");
	pt_set_code(test, "74 7e 0f 05");
	pt_check(test, "sync:0 pgd:80 pge:0 pgd pge:2 pgd",
		 "taken:0:80 taken_out:0:80 run:0:2*2 run:2:2");
	pt_check(test, "sync:0 pgd:81", "bad_trace");
}

static void pt_binds_a_disable_to_cr3_only_with_its_filter(struct kunit *test)
{
	/* 0, 5: mov %rax, %cr3; 3, 8: jmp; a: sysret */
	pt_set_code(test, "0f 22 d8 eb 00 0f 22 d8 eb 00 0f 07");
	pt_check(test, "sync:0 pgd", "jump:3:5 jump:8:a");
	config(test)->cr3_filter = true;
	pt_check(test, "sync:0" PIP_HOST "pgd", "jump:3:5");
}

static void pt_tells_status_fups_from_interrupts(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:3" TSX_BEGIN "fup:3 tip:3" TSX_COMMIT "fup:3 tip:3", "jump:3:3*2");
	pt_check(test, "sync:3 02 e2 fup:3 tip:3 02 13 82 00 fup:3 tip:3", "jump:3:3*2");
	pt_check(test, "sync:3 d9 c0 01 00 00 fup:3 tip:3", "jump:3:3");
	pt_check(test, "sync:3 99 05 fup:3 tip:3", "jump:3:3");
	pt_check(test, "sync:3 02 63 81 0c 0d 0d 0d 0d 02 b3 fup:77 tip:3", "jump:3:3");
	pt_check(test, "sync:0 tnt:1" TSX_ABORT "fup:1 tip:5", "taken:1:0 entry:5");
	pt_check(test, "sync" TSX_BEGIN "02 e2 fup:77 pge:3 fup:3 tip:5", "entry:3 entry:5");
}

static void pt_counts_a_loop_by_its_ptwrites(struct kunit *test)
{
	pt_set_code(test, "f3 0f ae e0 eb fa");
	pt_check(test, "sync:0 02 12 00 00 00 00 02 92 00 00 00 00 fup:0 02 12 00 00 00 00 stop:4",
		 "jump:4:0*2");
}

static void pt_skips_guests(struct kunit *test)
{
	/* 10: vmresume. The host's TIP is compressed against the guest's FUP. */
	pt_set_code(test, LOOP " @10 0f 01 c3");
	pt_check(test, "sync:10" PIP_GUEST "tip:3 tnt:1 psb" PIP_GUEST "fup:0 psbend tnt:1 fup:1"
		 PIP_HOST "2d 00 00 tnt:0 stop:3", "entry:0 not_taken:1:3 run:10:4 run:0:5");
	/* An overflow can hide the way in or out. */
	pt_check(test, "sync:10" PIP_GUEST "tip:0 ovf fup:0 tnt:1 psb" PIP_HOST
		 "fup:3 psbend tip:0", "overflow jump:3:0");
	pt_check(test, "psb" PIP_GUEST "fup:0 psbend" PIP_GUEST "tnt:1", "taken:1:0");
}

static void pt_resumes_after_an_overflow(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 tnt:11 ovf 59 00 fup:3 tip:0", "taken:1:0 overflow jump:3:0");
	pt_check(test, "sync:0 ovf pge:3 tip:0", "overflow jump:3:0");
	pt_check(test, "psb ovf fup:3 tip:0", "overflow jump:3:0");
	pt_set_code(test, CALLER);
	pt_check(test, "sync:0 sync:10 ovf fup:10 tnt:1", "overflow bad_trace");
}

static void pt_resumes_at_a_psb_after_an_error(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 05 tnt:1 tip:0 sync:3 tip:5", "bad_trace jump:3:5");
	pt_check(test, "sync:0 tip:3 tip:0 tnt:1 sync:3 tip:5", "bad_trace jump:3:5");
	pt_check(test, "sync:0 sync:3 tip:5", "bad_trace jump:3:5");
	pt_check(test, "sync:3 tip:999 tnt:1 tip:0 sync:3 tip:5", "jump:3:999 no_code jump:3:5");
	pt_check(test, "sync:0 tnt:1 sync pge:3 tip:5", "bad_trace jump:3:5");
	pt_check(test, "sync tnt:1", "bad_trace");
	pt_check(test, "sync:3 0d", "bad_trace");
	pt_set_code(test, "90 cc 74 00");
	pt_check(test, "sync:0 tip:2", "bad_trace");
}

static void pt_gives_up_on_a_loop_of_direct_jumps(struct kunit *test)
{
	pt_set_code(test, "eb fe");
	pt_check(test, "sync:0 tnt:1", "bad_trace");
	pt_set_code(test, "eb 00 eb fc");
	pt_check(test, "sync:0 fup:2 tip:0 pgd", "jump:0:2*2 jump:2:0 loop bad_trace");
}

static void pt_admits_to_turns_that_left_no_packet(struct kunit *test)
{
	pt_set_code(test, "f3 90 eb fc @10 48 cf");
	pt_check(test, "sync:0 fup:2 tip:10 tip:2 fup:2 tip:10 tip:2 stop:0",
		 "loop far_return:10:2*2 loop jump:2:0 loop");
	/* On the way into such a loop, the count is still known. */
	pt_set_code(test, "90 90 eb fe");
	pt_check(test, "sync:0 stop:1", "run_open:0:1");
}

static void pt_erratum_bdm64(struct kunit *test)
{
	pt_set_code(test, "74 0e ff 20 @10 90 90");
	pt_check(test, "sync:0 tnt:0" TSX_ABORT "fup:10 tip:11", "bad_trace");
	config(test)->errata = BT_PT_BDM64;
	pt_check(test, "sync:0 tnt:0" TSX_ABORT "fup:10 tip:11", "taken:0:10");
	pt_check(test, "sync:2 tip:0" TSX_ABORT "fup:10 tip:11", "jump:2:10");
	pt_check(test, "sync:2 tip:10" TSX_ABORT "fup:11 tip:11", "jump:2:10");
}

static void pt_erratum_bdm70(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 pge:3 pgd sync:0 pge:3 tip:5", "entry:3*2 jump:3:5");
	/* The other order. */
	pt_check(test, "pge:3 sync:3 pgd pge:3 sync:3 tip:5", "entry:3 jump:3:5");
}

static void pt_erratum_skd010(struct kunit *test)
{
	config(test)->errata = BT_PT_SKD010;
	pt_set_code(test, LOOP);
	pt_check(test, "sync ovf tip:0 tnt:1", "overflow taken:1:0");
	pt_check(test, "sync ovf" TSX_BEGIN "fup:0 tnt:1", "overflow taken:1:0");
	pt_check(test, "sync ovf tnt:1 tip:0 tnt:1 sync:3 tip:5", "overflow jump:3:5");
	pt_check(test, "sync:3 ovf 2d 00 00 tnt:1", "overflow");
	/* This FUP may be an interrupt's. */
	pt_check(test, "sync ovf fup:3 tip:0 tnt:1", "overflow taken:1:0");
}

static void pt_erratum_skd022(struct kunit *test)
{
	pt_set_code(test, "90 0f 01 c2");
	pt_check(test, "sync:0 stop:1", "run_open:0:1");
	config(test)->errata = BT_PT_SKD022;
	pt_check(test, "sync:0 stop:1", "run_open:0:1 run:1:4");
}

static void pt_erratum_skl014(struct kunit *test)
{
	filter(test, 0, 0xf);
	pt_set_code(test, "eb 00 eb 0c @10 eb 00 0f 05");
	pt_check(test, "sync:0 pgd", "jump:0:2 jump:2:10");
}

static void pt_erratum_skl168(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 59 01 0b tnt:1 sync:0 59 03 0b tnt:1", "taken:1:0*2");
}

static void pt_erratum_apl11(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 ovf pgd pge:3 tip:5", "overflow jump:3:5");
}

static void pt_erratum_apl12(struct kunit *test)
{
	pt_set_code(test, LOOP);
	pt_check(test, "sync:0 ovf fup:999 pge:3 tip:5", "overflow jump:3:5");
	pt_check(test, "sync:0 ovf fup:999 sync pge:3 tip:5", "overflow jump:3:5");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(pt_counts_edges_runs_and_entries),
	KUNIT_CASE(pt_counts_only_what_is_proved),
	KUNIT_CASE(pt_follows_deferred_tips),
	KUNIT_CASE(pt_follows_compressed_returns),
	KUNIT_CASE(pt_returns_to_each_caller),
	KUNIT_CASE(pt_returns_from_deep_recursion),
	KUNIT_CASE(pt_counts_no_edge_for_an_interrupt),
	KUNIT_CASE(pt_follows_the_execution_mode),
	KUNIT_CASE(pt_takes_the_target_of_jmpabs_from_the_trace),
	KUNIT_CASE(pt_leaves_a_filter_range),
	KUNIT_CASE(pt_binds_a_disable_to_cr3_only_with_its_filter),
	KUNIT_CASE(pt_tells_status_fups_from_interrupts),
	KUNIT_CASE(pt_counts_a_loop_by_its_ptwrites),
	KUNIT_CASE(pt_skips_guests),
	KUNIT_CASE(pt_resumes_after_an_overflow),
	KUNIT_CASE(pt_resumes_at_a_psb_after_an_error),
	KUNIT_CASE(pt_gives_up_on_a_loop_of_direct_jumps),
	KUNIT_CASE(pt_admits_to_turns_that_left_no_packet),
	KUNIT_CASE(pt_erratum_bdm64),
	KUNIT_CASE(pt_erratum_bdm70),
	KUNIT_CASE(pt_erratum_skd010),
	KUNIT_CASE(pt_erratum_skd022),
	KUNIT_CASE(pt_erratum_skl014),
	KUNIT_CASE(pt_erratum_skl168),
	KUNIT_CASE(pt_erratum_apl11),
	KUNIT_CASE(pt_erratum_apl12),
	{}
};

static struct kunit_suite pt_flow_suite = {
	.name = "pt_flow",
	.init = pt_script_init,
	.test_cases = cases,
};

kunit_test_suite(pt_flow_suite);
