// SPDX-License-Identifier: GPL-2.0
/* Contexts and address spaces. See pt_script.h for the notation. */
#include <kunit/test.h>

#include "pt_script.h"

/*
 * 0: a task's code; 10: where interrupts arrive; 20: where faults do; 30: a task's work;
 * 40: the way out of an interrupt, which calls that.
 */
#define KERNEL	"74 00 90 @10 74 00 48 cf 74 00 48 cf @20 74 00 48 cf @30 74 00 c3 " \
		"@40 e8 eb ff ff ff 74 00 48 cf"
#define START	"sync mute:0 context:0 pge:0 "

/* What ends most cases: an interrupt returns from @from to the task, which takes a branch. */
#define BACK(from)	" far_return+irq:" #from ":0 taken:0:2"

#define USER_BASE	0x400000
#define TWO_TURNS	" pge:0 tnt:11 stop:0 "

static enum bt_role role(u64 ip)
{
	switch (ip - PT_BASE) {
	case 0x10:
	case 0x40:
		return BT_ROLE_IRQ_ENTRY;
	case 0x30:
		return BT_ROLE_TASK_WORK;
	case 0x45:
		return BT_ROLE_IRQ_EXIT;
	default:
		return BT_ROLE_NONE;
	}
}

static void check(struct kunit *test, const char *trace, const char *expected)
{
	struct pt_script *script = test->priv;

	script->input.config.role = role;
	pt_set_code(test, KERNEL);
	pt_check(test, trace, expected);
}

static void pt_tells_nested_interrupts_from_the_task(struct kunit *test)
{
	check(test, START "fup:0 tip:10 fup:10 tip:10 tnt:1 tip:10 tnt:0 tip:0 tnt:1 stop:2",
	      "taken+irq:10:12 far_return+irq:12:10 not_taken+irq:10:12" BACK(12));
}

static void pt_keeps_the_context_in_a_fault(struct kunit *test)
{
	check(test, START "fup:0 tip:20 tnt:1 tip:0 tnt:1 stop:2",
	      "taken:20:22 far_return:22:0 taken:0:2");
	/* The fault in the interrupt goes on at a fixup. */
	check(test, START "fup:0 tip:10 fup:10 tip:20 tnt:1 tip:14 tnt:1 tip:0 tnt:1 stop:2",
	      "taken+irq:20:22 far_return+irq:22:14 taken+irq:14:16" BACK(16));
}

static void pt_stays_in_an_interrupt_at_an_iret_to_itself(struct kunit *test)
{
	static const char expected[] =
		"taken+irq:10:12 far_return+irq:12:14 taken+irq:14:16" BACK(16);

	check(test, START "fup:0 tip:10 tnt:1 tip:14 tnt:1 tip:0 tnt:1 stop:2", expected);
	/* Likewise if only a note tells of the interrupt. */
	check(test, START "stop:0 pge:10 tnt:1 tip:14 tnt:1 tip:0 tnt:1 stop:2",
	      expected);
	check(test, "sync mute:0 context:1 pge:14 tnt:1 tip:0 tnt:1 stop:2",
	      "taken+irq:14:16" BACK(16));
}

static void pt_gives_task_work_to_the_task(struct kunit *test)
{
	check(test, START "fup:0 tip:40 tnt:1 tip:45 tnt:1 tip:0 tnt:1 stop:2",
	      "call:40:30 taken:30:32 return+irq:32:45 taken+irq:45:47" BACK(47));
	/* The way out also ends an interrupt that another CPU began. */
	check(test, "sync mute:0 context:0 pge:32 tip:45 tnt:1 tip:0 tnt:1 stop:2",
	      "return+irq:32:45 taken+irq:45:47" BACK(47));
}

static void pt_counts_nothing_while_muted(struct kunit *test)
{
	check(test, START "stop:0 mute:1 pge:0 tnt:1 stop:2 mute:0 pge:0 tnt:0 stop:2",
	      "not_taken:0:2");
}

static void pt_waits_for_the_context_after_a_loss(struct kunit *test)
{
	/* An interrupt shows its own context, but not that of what it struck. */
	check(test, START "ovf fup:0 fup:0 tip:10 tnt:1 tip:0 tnt:1 stop:2 context:0 pge:0 tnt:0",
	      "overflow taken+irq:10:12 not_taken:0:2");
	/* Bytes that were skipped may have held a note. */
	check(test, START "02 ff sync context:0 pge:0 tnt:1 stop:2 mute:0 pge:0 tnt:0",
	      "bad_trace not_taken:0:2");
}

/* Space n has n - 1 NOPs, and then a conditional branch back to its start. */
static size_t read_user_code(void *ctx, u16 space, u64 ip, u8 *buf, size_t size)
{
	static const u8 codes[][4] = { {}, { 0x74, 0xfe, 0x90, 0x90 }, { 0x90, 0x74, 0xfd, 0x90 } };
	const struct pt_input input = { USER_BASE, codes[space], sizeof(*codes) };

	return pt_input_read(&input, ip, buf, size);
}

static void pt_tells_two_spaces_at_one_address_apart(struct kunit *test)
{
	struct pt_script *script = test->priv;

	script->input.base = USER_BASE;
	script->input.config.read_user_code = read_user_code;
	pt_set_trace(test, "sync space:1" TWO_TURNS "space:2" TWO_TURNS "space:1" TWO_TURNS);
	for (unsigned int plain = 0; plain < 2; plain++) {
		pt_rig_decode(script->rig, &script->input, (struct pt_manner){ .plain = plain });
		pt_expect(test, "taken:0:0*4 taken:1:0*2", 1);
		for (u32 space = 1; space <= 2; space++) {
			const struct bt_record key = {
				.from = USER_BASE + space - 1, .to = USER_BASE, .space = space,
			};

			KUNIT_EXPECT_NOT_NULL(test,
					      bt_tally_find(&script->rig->counts.tally, &key));
		}
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(pt_tells_nested_interrupts_from_the_task),
	KUNIT_CASE(pt_keeps_the_context_in_a_fault),
	KUNIT_CASE(pt_stays_in_an_interrupt_at_an_iret_to_itself),
	KUNIT_CASE(pt_gives_task_work_to_the_task),
	KUNIT_CASE(pt_counts_nothing_while_muted),
	KUNIT_CASE(pt_waits_for_the_context_after_a_loss),
	KUNIT_CASE(pt_tells_two_spaces_at_one_address_apart),
	{}
};

static struct kunit_suite pt_scope_suite = {
	.name = "pt_scope",
	.init = pt_script_init,
	.test_cases = cases,
};

kunit_test_suite(pt_scope_suite);
