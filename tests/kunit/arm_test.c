// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/errno.h>
#include <linux/unaligned.h>

#include "ild/arm/arm.h"

#define IP	0x40000000

#define COND		BT_ARM_COND
#define EXCHANGE	BT_ARM_EXCHANGE
#define ISB		BT_ARM_ISB
#define WAIT		BT_ARM_WAIT
#define TSTART		BT_ARM_TSTART
#define LOAD		BT_ARM_LOAD
#define STORE		BT_ARM_STORE

/* In T32, a word above 0xffff is two halfwords, the first in the high one. */
struct sample {
	u32 word;
	u8 class;
	u8 traits;
	s32 distance;		/* from the instruction to its target */
};

static const struct sample a64[] = {
	{ 0xd503201f, BT_INSN_OTHER, 0, 0 },			/* nop */
	{ 0xf9400020, BT_INSN_OTHER, 0, 0 },			/* ldr x0, [x1] */
	{ 0xd4000001, BT_INSN_OTHER, 0, 0 },			/* svc #0 */
	{ 0xd5033fbf, BT_INSN_OTHER, 0, 0 },			/* dmb sy */
	{ 0x16000000, BT_INSN_JUMP, 0, -0x8000000 },		/* b .-134217728 */
	{ 0x95ffffff, BT_INSN_CALL, 0, 0x7fffffc },		/* bl .+134217724 */
	{ 0x54800001, BT_INSN_JUMP, COND, -0x100000 },		/* b.ne .-1048576 */
	{ 0x54000050, BT_INSN_JUMP, COND, 8 },			/* bc.eq .+8 */
	{ 0xb57fffe1, BT_INSN_JUMP, COND, 0xffffc },		/* cbnz x1, .+1048572 */
	{ 0xb6fc0001, BT_INSN_JUMP, COND, -0x8000 },		/* tbz x1, #63, .-32768 */
	{ 0xd61f0200, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* br x16 */
	{ 0xd71f0822, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* braa x1, x2 */
	{ 0xd61f0c3f, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* brabz x1 */
	{ 0xd63f0020, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blr x1 */
	{ 0xd73f0c3f, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blrab x1, sp */
	{ 0xd63f083f, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blraaz x1 */
	{ 0xd65f0020, BT_INSN_RETURN, 0, 0 },			/* ret x1 */
	{ 0xd65f0fff, BT_INSN_RETURN, 0, 0 },			/* retab */
	{ 0xd69f03e0, BT_INSN_FAR_RETURN, 0, 0 },		/* eret */
	{ 0xd69f0fff, BT_INSN_FAR_RETURN, 0, 0 },		/* eretab */
	{ 0xd5033fdf, BT_INSN_OTHER, ISB, 0 },			/* isb */
	{ 0xd503205f, BT_INSN_OTHER, WAIT, 0 },			/* wfe */
	{ 0xd5031023, BT_INSN_OTHER, WAIT, 0 },			/* wfit x3 */
	{ 0xd5233062, BT_INSN_OTHER, TSTART, 0 },		/* tstart x2 */
	{ 0xf4012000, BT_INSN_JUMP, COND, -1024 },		/* cbgt x0, x1, .-1024 */
	{ 0x74c1c040, BT_INSN_JUMP, COND, 8 },			/* cbheq w0, w1, .+8 */
	{ 0x75009fe0, BT_INSN_JUMP, COND, 1020 },		/* cbgt w0, #1, .+1020 */
	{ 0x5500003f, BT_INSN_RETURN, 0, 0 },			/* retaasppc .-4 */
	{ 0xd65f0be1, BT_INSN_RETURN, 0, 0 },			/* retaasppcr x1 */
	{ 0xd6ff03e0, BT_INSN_FAR_RETURN, 0, 0 },		/* texit */
};

static const struct sample a32[] = {
	{ 0xe081000f, BT_INSN_OTHER, 0, 0 },			/* add r0, r1, pc */
	{ 0xe3500001, BT_INSN_OTHER, 0, 0 },			/* cmp r0, #1 */
	{ 0xe321f0d3, BT_INSN_OTHER, 0, 0 },			/* msr cpsr_c, #0xd3 */
	{ 0xe30f0000, BT_INSN_OTHER, 0, 0 },			/* movw r0, #0xf000 */
	{ 0xe0203291, BT_INSN_OTHER, 0, 0 },			/* mla r0, r1, r2, r3 */
	{ 0xe711f312, BT_INSN_OTHER, 0, 0 },			/* sdiv r1, r2, r3 */
	{ 0xf5d0f000, BT_INSN_OTHER, 0, 0 },			/* pld [r0] */
	{ 0xec510f02, BT_INSN_OTHER, 0, 0 },			/* mrrc p15, 0, r0, r1, c2 */
	{ 0xea800000, BT_INSN_JUMP, 0, -0x1fffff8 },		/* b .-33554424 */
	{ 0x1b000002, BT_INSN_CALL, COND, 16 },			/* blne .+16 */
	{ 0xfb000002, BT_INSN_CALL, EXCHANGE, 18 },		/* blx #10 */
	{ 0x012fff1e, BT_INSN_RETURN, COND, 0 },		/* bxeq lr */
	{ 0xe12fff13, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* bx r3 */
	{ 0xe12fff23, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* bxj r3 */
	{ 0xe12fff33, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blx r3 */
	{ 0xe1a0f00e, BT_INSN_RETURN, 0, 0 },			/* mov pc, lr */
	{ 0x908ff100, BT_INSN_JUMP_INDIRECT, COND, 0 },		/* addls pc, pc, r0, lsl #2 */
	{ 0xe25ef004, BT_INSN_FAR_RETURN, 0, 0 },		/* subs pc, lr, #4 */
	{ 0xe160006e, BT_INSN_FAR_RETURN, 0, 0 },		/* eret */
	{ 0xf8bd0a00, BT_INSN_FAR_RETURN, LOAD, 0 },		/* rfeia sp! */
	{ 0xe8dd8001, BT_INSN_FAR_RETURN, LOAD, 0 },		/* ldm sp, {r0, pc}^ */
	{ 0xe8bd8010, BT_INSN_RETURN, LOAD, 0 },		/* pop {r4, pc} */
	{ 0xe49df004, BT_INSN_RETURN, LOAD, 0 },		/* pop {pc} */
	{ 0xe8908010, BT_INSN_JUMP_INDIRECT, LOAD, 0 },		/* ldm r0, {r4, pc} */
	{ 0xe792f101, BT_INSN_JUMP_INDIRECT, LOAD, 0 },		/* ldr pc, [r2, r1, lsl #2] */
	{ 0xe5d10000, BT_INSN_OTHER, LOAD, 0 },			/* ldrb r0, [r1] */
	{ 0xe1d100f0, BT_INSN_OTHER, LOAD, 0 },			/* ldrsh r0, [r1] */
	{ 0xe1c200d0, BT_INSN_OTHER, LOAD, 0 },			/* ldrd r0, r1, [r2] */
	{ 0xe1910f9f, BT_INSN_OTHER, LOAD, 0 },			/* ldrex r0, [r1] */
	{ 0xed910b00, BT_INSN_OTHER, LOAD, 0 },			/* vldr d0, [r1] */
	{ 0xf421070f, BT_INSN_OTHER, LOAD, 0 },			/* vld1.8 {d0}, [r1] */
	{ 0xe581f000, BT_INSN_OTHER, STORE, 0 },		/* str pc, [r1] */
	{ 0xe1c200f0, BT_INSN_OTHER, STORE, 0 },		/* strd r0, r1, [r2] */
	{ 0xe181fc90, BT_INSN_OTHER, STORE, 0 },		/* stl r0, [r1] */
	{ 0xe92d8010, BT_INSN_OTHER, STORE, 0 },		/* push {r4, pc} */
	{ 0xf96d0513, BT_INSN_OTHER, STORE, 0 },		/* srsdb sp!, #19 */
	{ 0xf57ff06f, BT_INSN_OTHER, ISB, 0 },			/* isb */
	{ 0xe320f003, BT_INSN_OTHER, WAIT, 0 },			/* wfi */
};

static const struct sample t32[] = {
	{ 0xdf01, BT_INSN_OTHER, 0, 0 },			/* svc #1 */
	{ 0x4478, BT_INSN_OTHER, 0, 0 },			/* add r0, pc */
	{ 0xf890f000, BT_INSN_OTHER, 0, 0 },			/* pld [r0] */
	{ 0xf3bf8f5f, BT_INSN_OTHER, 0, 0 },			/* dmb */
	{ 0xf3ef8000, BT_INSN_OTHER, 0, 0 },			/* mrs r0, apsr */
	{ 0xd080, BT_INSN_JUMP, COND, -252 },			/* beq #-256 */
	{ 0xe400, BT_INSN_JUMP, 0, -2044 },			/* b #-2048 */
	{ 0xf715a0d0, BT_INSN_JUMP, COND, -699996 },		/* bgt.w #-700000 */
	{ 0xf309a1f0, BT_INSN_JUMP, COND, 300004 },		/* bgt.w #300000 */
	{ 0xbbf8, BT_INSN_JUMP, COND, 130 },			/* cbnz r0, #126 */
	{ 0xf73bb25e, BT_INSN_JUMP, 0, -5000000 },		/* b.w .-5000000 */
	{ 0xf095da20, BT_INSN_CALL, 0, 9000004 },		/* bl #9000000 */
	{ 0xf7ffeffc, BT_INSN_CALL, EXCHANGE, -6 },		/* blx #-8 */
	{ 0x4770, BT_INSN_RETURN, 0, 0 },			/* bx lr */
	{ 0x4718, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* bx r3 */
	{ 0x4798, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blx r3 */
	{ 0x469f, BT_INSN_JUMP_INDIRECT, 0, 0 },		/* mov pc, r3 */
	{ 0xbd10, BT_INSN_RETURN, LOAD, 0 },			/* pop {r4, pc} */
	{ 0xe8bd8100, BT_INSN_RETURN, LOAD, 0 },		/* pop.w {r8, pc} */
	{ 0xf85dfb04, BT_INSN_RETURN, LOAD, 0 },		/* ldr pc, [sp], #4 */
	{ 0xf8d0f008, BT_INSN_JUMP_INDIRECT, LOAD, 0 },		/* ldr.w pc, [r0, #8] */
	{ 0xe8908100, BT_INSN_JUMP_INDIRECT, LOAD, 0 },		/* ldm r0, {r8, pc} */
	{ 0xe8dff010, BT_INSN_JUMP_INDIRECT, LOAD, 0 },		/* tbh [pc, r0, lsl #1] */
	{ 0xf3de8f04, BT_INSN_FAR_RETURN, 0, 0 },		/* subs pc, lr, #4 */
	{ 0xe9bdc000, BT_INSN_FAR_RETURN, LOAD, 0 },		/* rfeia sp! */
	{ 0x4801, BT_INSN_OTHER, LOAD, 0 },			/* ldr r0, [pc, #4] */
	{ 0x5688, BT_INSN_OTHER, LOAD, 0 },			/* ldrsb r0, [r1, r2] */
	{ 0x5a88, BT_INSN_OTHER, LOAD, 0 },			/* ldrh r0, [r1, r2] */
	{ 0x9800, BT_INSN_OTHER, LOAD, 0 },			/* ldr r0, [sp] */
	{ 0xe9d20100, BT_INSN_OTHER, LOAD, 0 },			/* ldrd r0, r1, [r2] */
	{ 0xf9b18000, BT_INSN_OTHER, LOAD, 0 },			/* ldrsh.w r8, [r1] */
	{ 0xecbd8b02, BT_INSN_OTHER, LOAD, 0 },			/* vpop {d8} */
	{ 0x5488, BT_INSN_OTHER, STORE, 0 },			/* strb r0, [r1, r2] */
	{ 0x6008, BT_INSN_OTHER, STORE, 0 },			/* str r0, [r1] */
	{ 0xb500, BT_INSN_OTHER, STORE, 0 },			/* push {lr} */
	{ 0xe8421000, BT_INSN_OTHER, STORE, 0 },		/* strex r0, r1, [r2] */
	{ 0xf901070f, BT_INSN_OTHER, STORE, 0 },		/* vst1.8 {d0}, [r1] */
	{ 0xf3bf8f6f, BT_INSN_OTHER, ISB, 0 },			/* isb */
	{ 0xbf30, BT_INSN_OTHER, WAIT, 0 },			/* wfi */
	{ 0xf3af8002, BT_INSN_OTHER, WAIT, 0 },			/* wfe.w */
	{ 0xf040cfff, BT_INSN_JUMP, COND, 4098 },		/* wls lr, r0, #4094 */
	{ 0xf010c005, BT_INSN_JUMP, COND, 12 },			/* wlstp.16 lr, r0, #8 */
	{ 0xf00fc805, BT_INSN_JUMP, COND, -6 },			/* le lr, #-10 */
	{ 0xf02fc007, BT_INSN_JUMP, 0, -8 },			/* le #-12 */
	{ 0xf01fc007, BT_INSN_JUMP, COND, -8 },			/* letp lr, #-12 */
	{ 0xf040e001, BT_INSN_OTHER, 0, 0 },			/* dls lr, r0 */
	{ 0x4774, BT_INSN_RETURN, 0, 0 },			/* bxns lr */
	{ 0x478c, BT_INSN_CALL_INDIRECT, 0, 0 },		/* blxns r1 */
	{ 0xe89f8001, BT_INSN_OTHER, 0, 0 },			/* clrm {r0, apsr} */
	{ 0xe97fe97f, BT_INSN_OTHER, 0, 0 },			/* sg */
};

static void check(struct kunit *test, const struct sample *samples, size_t nr,
		  enum bt_arm_mode mode)
{
	/* A T32 instruction need not be aligned to a word. */
	u64 ip = mode == BT_ARM_T32 ? IP + 2 : IP;

	for (const struct sample *s = samples; s < samples + nr; s++) {
		unsigned int len = mode == BT_ARM_T32 && s->word <= U16_MAX ? 2 : 4;
		bool swapped = mode == BT_ARM_T32 && len == 4;
		struct bt_arm_insn insn;
		u8 code[4];

		put_unaligned_le32(swapped ? s->word << 16 | s->word >> 16 : s->word, code);
		KUNIT_EXPECT_EQ(test, bt_arm_decode(&insn, code, len - 1, ip, mode), -ENODATA);
		KUNIT_ASSERT_EQ(test, bt_arm_decode(&insn, code, len, ip, mode), 0);
		KUNIT_EXPECT_EQ_MSG(test, insn.len, len, "%x", s->word);
		KUNIT_EXPECT_EQ_MSG(test, insn.class, s->class, "%x", s->word);
		KUNIT_EXPECT_EQ_MSG(test, insn.traits, s->traits, "%x", s->word);
		KUNIT_EXPECT_EQ_MSG(test, insn.target, s->distance ? ip + s->distance : 0, "%x",
				    s->word);
	}
}

static void arm_classes_a64(struct kunit *test)
{
	check(test, a64, ARRAY_SIZE(a64), BT_ARM_A64);
}

static void arm_classes_a32(struct kunit *test)
{
	check(test, a32, ARRAY_SIZE(a32), BT_ARM_A32);
}

static void arm_classes_t32(struct kunit *test)
{
	check(test, t32, ARRAY_SIZE(t32), BT_ARM_T32);
}

static void arm_it_guards_up_to_four(struct kunit *test)
{
	/* NOP, and IT with one to four instructions. */
	static const u8 masks[] = { 0x00, 0x18, 0x1c, 0x12, 0x1f };
	struct bt_arm_insn insn;

	for (unsigned int i = 0; i < ARRAY_SIZE(masks); i++) {
		const u8 code[] = { masks[i], 0xbf };

		KUNIT_ASSERT_EQ(test, bt_arm_decode(&insn, code, sizeof(code), IP, BT_ARM_T32), 0);
		KUNIT_EXPECT_EQ(test, insn.nr_guarded, i);
	}
}

static void arm_targets_wrap_at_32_bits(struct kunit *test)
{
	static const u8 back[] = { 0xfc, 0xff, 0xff, 0xea };	/* b .-8 */
	struct bt_arm_insn insn;

	KUNIT_ASSERT_EQ(test, bt_arm_decode(&insn, back, sizeof(back), 0, BT_ARM_A32), 0);
	KUNIT_EXPECT_EQ(test, insn.target, 0xfffffff8);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(arm_classes_a64),
	KUNIT_CASE(arm_classes_a32),
	KUNIT_CASE(arm_classes_t32),
	KUNIT_CASE(arm_it_guards_up_to_four),
	KUNIT_CASE(arm_targets_wrap_at_32_bits),
	{}
};

static struct kunit_suite arm_suite = {
	.name = "arm",
	.test_cases = cases,
};

kunit_test_suite(arm_suite);
