// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/unaligned.h>

#include "etm_rig.h"

#define BASE	0x1000
#define NOP	0xd503201f
#define START	"S W @1000 "

static const u32 a64[] = {
	NOP,		/* 1000 */
	0x54000041,	/* 1004: b.ne 100c */
	NOP,		/* 1008 */
	0x94000003,	/* 100c: bl 1018 */
	0x17fffffc,	/* 1010: b 1000 */
	NOP,		/* 1014 */
	NOP,		/* 1018 */
	0xd65f03c0,	/* 101c: ret */
	0xd5033fdf,	/* 1020: isb */
	0xd503207f,	/* 1024: wfi */
	0xd5233060,	/* 1028: tstart x0 */
	0xd69f03e0,	/* 102c: eret */
};

static const u32 a32[] = {
	0xe5910000,	/* 1000: ldr r0, [r1] */
	0xe5810000,	/* 1004: str r0, [r1] */
	0x112fff1e,	/* 1008: bxne lr */
	0xfa000000,	/* 100c: blx 1014 */
	0xeafffffa,	/* 1010: b 1000 */
	0x4770bf18,	/* 1014: it ne; bxne lr */
	0xbf00bf00,	/* 1018: nop; nop */
	0xbf00bf00,	/* 101c: nop; nop */
	0xbf004770,	/* 1020: bx lr */
};

struct fixture {
	struct etm_input input;
	struct etm_rig *rig;
	struct pt_counts *edges;
	u8 code[256];
	u8 trace[4096];
};

static void set_code(struct fixture *f, const u32 *words, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*words); i++)
		put_unaligned_le32(words[i], f->code + i * sizeof(*words));
	f->input.code_size = size;
}

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->rig = kunit_kzalloc(test, sizeof(*f->rig), GFP_KERNEL);
	f->edges = kunit_kzalloc(test, sizeof(*f->edges), GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, f->rig && f->edges);
	f->input = (struct etm_input){
		.regs = { ETM_V4(6), .idr0 = ETM_IDR0, .idr2 = ETM_IDR2 },
		.base = BASE, .code = f->code, .trace = f->trace,
	};
	set_code(f, a64, sizeof(a64));
	test->priv = f;
	return 0;
}

static struct bt_etm_regs *regs(struct kunit *test)
{
	return &((struct fixture *)test->priv)->input.regs;
}

static void use_ete(struct kunit *test)
{
	regs(test)->devarch = ((struct bt_etm_regs){ ETM_ETE(3) }).devarch;
}

static u64 counted(struct kunit *test, u8 kind, u64 from, u64 to)
{
	return pt_counts_get(&((struct fixture *)test->priv)->rig->counts, kind, from, to);
}

/* Words like "4>c" or "4>c*2": offsets from BASE, and a count. */
static void expect_edges(struct kunit *test, const char *script, const char *edges)
{
	struct fixture *f = test->priv;
	u32 nr = 0;

	etm_rig_edges(f->rig, f->edges);
	for (; *edges; edges += !!*edges, nr++) {
		u64 numbers[3] = { [2] = 1 };

		for (size_t i = 0; !i || *edges == '>' || *edges == '*'; i++) {
			edges += !!i;
			numbers[i] = etm_hex(&edges);
		}
		KUNIT_EXPECT_EQ_MSG(test, pt_counts_get(f->edges, BT_JUMP, BASE + numbers[0],
							BASE + numbers[1]),
				    numbers[2], "%s: edge %u", script, nr);
	}
	KUNIT_EXPECT_EQ_MSG(test, f->edges->tally.nr, nr, "%s", script);
}

/* There must be one loss of the kind @loss; none if that is BT_NR_LOSSES. */
static void lossy(struct kunit *test, enum bt_loss loss, const char *script, const char *edges,
		  u64 nr_instructions)
{
	static const struct pt_manner manners[] = {
		{ .plain = true }, { .max_cut = 1, .max_budget = 1 }, {}
	};
	struct fixture *f = test->priv;

	f->input.trace_size = etm_assemble(f->trace, script);
	for (size_t i = 0; i < ARRAY_SIZE(manners); i++) {
		etm_rig_decode(f->rig, &f->input, manners[i]);
		expect_edges(test, script, edges);
		KUNIT_EXPECT_EQ_MSG(test, etm_rig_instructions(f->rig), nr_instructions, "%s",
				    script);
		KUNIT_EXPECT_EQ_MSG(test, etm_rig_losses(f->rig), loss < BT_NR_LOSSES, "%s",
				    script);
		if (loss < BT_NR_LOSSES)
			KUNIT_EXPECT_EQ_MSG(test, f->rig->stats->loss[loss], 1, "%s", script);
	}
}

static void exact(struct kunit *test, const char *script, const char *edges, u64 nr_instructions)
{
	lossy(test, BT_NR_LOSSES, script, edges, nr_instructions);
}

static void bad(struct kunit *test, const char *script, const char *edges, u64 nr_instructions)
{
	lossy(test, BT_LOSS_BAD_TRACE, script, edges, nr_instructions);
}

static void etm_follows_branches(struct kunit *test)
{
	exact(test, START "EEE @1010 ENEE @1010 EE", "4>c 4>8 c>18*2 1c>10*2 10>0*2", 15);
	KUNIT_EXPECT_EQ(test, counted(test, BT_TAKEN, 0x1004, 0x100c), 1);
	KUNIT_EXPECT_EQ(test, counted(test, BT_NOT_TAKEN, 0x1004, 0x1008), 1);
	KUNIT_EXPECT_EQ(test, counted(test, BT_CALL, 0x100c, 0x1018), 2);
	KUNIT_EXPECT_EQ(test, counted(test, BT_RETURN, 0x101c, 0x1010), 2);
	KUNIT_EXPECT_EQ(test, counted(test, BT_JUMP, 0x1010, 0x1000), 2);
	/* With branch broadcast, and with the context after the address. */
	exact(test, "S @1000 W E @100c E @1018 E", "4>c c>18", 5);
}

static void etm_other_instructions_have_atoms(struct kunit *test)
{
	exact(test, "S W @1020 EE @1000 E", "2c>0", 6);
	KUNIT_EXPECT_EQ(test, counted(test, BT_FAR_RETURN, 0x102c, 0x1000), 1);
	regs(test)->idr2 |= ETM_WFXMODE;
	exact(test, "S W @1020 EEE @1000 E", "2c>0", 6);
	use_ete(test);
	exact(test, "S W @1020 EEEE @1000 E", "2c>0", 6);
}

static void etm_exceptions_are_no_edges(struct kunit *test)
{
	exact(test, START "N !100c @1018 E", "4>8", 5);
	KUNIT_EXPECT_EQ(test, counted(test, BT_ENTRY, 0, 0x1018), 1);
	exact(test, START "E !100c @1018 E", "4>c", 4);
	exact(test, "S W @1018 E 06 5c @1010 @1000 E", "1c>10", 4);
	bad(test, START "!1010", "", 0);
}

static void etm_breaks_drop_the_last_edge(struct kunit *test)
{
	exact(test, START "E 04 @1018 E", "", 4);
	exact(test, START "E 06 01 @0 @1018 E", "", 4);
	use_ete(test);
	exact(test, START "E 06 01 70 @1018 E", "", 4);
	exact(test, START "0a EE 06 31 70 @1000 E 0a 0b E", "4>c*2", 6);
}

static void etm_returns_by_the_stack(struct kunit *test)
{
	regs(test)->configr = ETM_RS;
	exact(test, START "EEEEE", "4>c c>18 1c>10 10>0", 8);
	/* An address leaves the stack as it is. */
	exact(test, START "EEE @1018 E !1010", "4>c c>18 1c>18 1c>10", 7);
	bad(test, START "EE S W @1018 EE", "4>c c>18", 5);
}

static void etm_counts_only_what_is_committed(struct kunit *test)
{
	regs(test)->idr8 = 4;
	exact(test, START "EEE", "", 0);
	exact(test, START "ff 2d 02", "4>c", 3);
	exact(test, START "EEE @1010 EEE", "4>c", 3);
	exact(test, START "EEE @1014 2e 02 EE 2d 03", "4>c c>18", 5);
	exact(test, START "E @100c 30 E 2d 02", "4>8", 4);
	exact(test, START "EE 39 E 2d 02", "4>8", 4);
	exact(test, START "E !100c @1018 2e 01 E 2d 02", "4>c", 3);
	exact(test, START "EE 2d 01 00 03 04 @1018 E 2d 01", "", 4);
	regs(test)->idr0 &= ~ETM_COMMOPT;
	exact(test, START "EE 14", "4>c", 3);
	bad(test, START "EE 2d 03", "", 0);
	bad(test, START "EE 2e 03", "", 0);
	bad(test, START "E 2d 01 30", "", 2);
}

static void etm_only_the_first_trace_info_sets_the_depth(struct kunit *test)
{
	regs(test)->idr8 = 8;
	exact(test, "A 01 04 02 W @1000 EE 2d 03", "", 2);
	exact(test, "A 01 04 02 30 2e 01 W @1000 EE 2d 03", "4>c", 3);
	exact(test, START "E A 01 04 01 W @100c E 2d 02", "4>c", 3);
}

static void etm_commits_count_other_p0_elements(struct kunit *test)
{
	regs(test)->idr8 = 8;
	exact(test, START "E 07 E 2d 02", "4>c", 3);
	regs(test)->m_profile = true;
	exact(test, START "E 07 05 E 2d 03", "", 2);
	regs(test)->m_profile = false;
	use_ete(test);
	exact(test, START "E 0a E 2d 02", "", 2);
	regs(test)->idr0 |= ETM_COMMTRANS;
	exact(test, START "E 0a E 2d 02", "4>c", 3);
}

static void etm_elements_have_a_bound(struct kunit *test)
{
	struct fixture *f = test->priv;
	size_t size = etm_assemble(f->trace, START);

	regs(test)->idr8 = U32_MAX;
	memset(f->trace + size, 0xf6, 2000);
	f->input.trace_size = size + 2000;
	etm_rig_decode(f->rig, &f->input, (struct pt_manner){});
	KUNIT_EXPECT_EQ(test, f->rig->stats->loss[BT_LOSS_BAD_TRACE], 1);
}

static void etm_source_addresses_imply_outcomes(struct kunit *test)
{
	use_ete(test);
	exact(test, START "<100c E", "4>8 c>18", 6);
	bad(test, START "<1008", "", 2);
	regs(test)->configr = ETM_RS;
	exact(test, START "<100c <101c <1010", "4>8 c>18 1c>10", 7);
}

static void etm_q_elements_count_if_their_path_is_known(struct kunit *test)
{
	exact(test, START "a5 01 01 EE", "4>c", 3);
	exact(test, START "a5 03 02 E", "4>c", 3);
	exact(test, START "ac 02 @1008 E", "4>8", 4);
	KUNIT_EXPECT_EQ(test, counted(test, BT_NOT_TAKEN, 0x1004, 0x1008), 1);
	exact(test, "S W @1020 ac 04 @1000 E", "2c>0", 6);
	bad(test, START "a5 06 03 E", "", 2);
	bad(test, START "af @1018 E", "", 2);
	bad(test, START "ac 02 E", "", 0);
}

static void etm_follows_a32_and_t32(struct kunit *test)
{
	set_code(test->priv, a32, sizeof(a32));
	exact(test, "S X @1000 NEE @1010 E", "8>c c>14 16>10", 7);
	KUNIT_EXPECT_EQ(test, counted(test, BT_TAKEN, 0x1016, 0x1010), 1);
	exact(test, "S X @1017 NE", "16>18", 6);
	bad(test, "S X @1019 N", "", 5);
	regs(test)->configr = ETM_RS;
	exact(test, "S X @100c ENEE", "c>14 16>18 20>10", 9);
}

static void etm_loads_and_stores_can_have_atoms(struct kunit *test)
{
	set_code(test->priv, a32, sizeof(a32));
	regs(test)->configr = ETM_LOADS_P0;
	exact(test, "S X @1000 ENE", "8>c", 4);
	regs(test)->configr |= ETM_STORES_P0 | ETM_DATA | ETM_COND;
	exact(test, "S X @1000 20 E 6c 01 28 E 6e 01 N 43 E", "8>c", 4);
}

static void etm_m_profile_chains_exceptions(struct kunit *test)
{
	set_code(test->priv, a32, sizeof(a32));
	regs(test)->m_profile = true;
	exact(test, "S X @1021 E 07 !ffffffff @1015 NE", "16>18", 8);
	exact(test, "S X @1021 E 07 @1015 N", "20>14", 3);
}

static void etm_ignores_what_tells_no_flow(struct kunit *test)
{
	use_ete(test);
	exact(test, "A 71 01 00 W @1000 E 02 05 88 70 7f 80 11 0c 00 09 00 0 0 0 0 0 0 0 1 E",
	      "4>c", 3);
}

static void etm_tells_of_losses(struct kunit *test)
{
	lossy(test, BT_LOSS_OVERFLOW, START "EE 00 05 S W @1018 E", "4>c", 5);
	lossy(test, BT_LOSS_NO_CODE, "S W @1018 E @2000 EEEE @1000 EE", "4>c", 5);
	bad(test, "f7 " START "EE", "4>c", 3);
	bad(test, START "EE 95", "4>c", 3);
	bad(test, START "E 08 EE 01 00 W @1000 EE " START "NE", "4>8", 6);
	bad(test, "S W @1018 E 9d 01 " START "NE", "4>8", 6);
	bad(test, "S W EE @1000 EE", "4>c", 3);
	bad(test, "S @1000 EE", "", 0);
	bad(test, "A W @1000 EE", "", 0);
}

static void etm_tells_when_code_does_not_match(struct kunit *test)
{
	bad(test, "S W @100c NE", "c>10", 2);
	bad(test, START "E @1018 E", "4>18", 4);
	bad(test, "S W @1018 EEE", "", 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(etm_follows_branches),
	KUNIT_CASE(etm_other_instructions_have_atoms),
	KUNIT_CASE(etm_exceptions_are_no_edges),
	KUNIT_CASE(etm_breaks_drop_the_last_edge),
	KUNIT_CASE(etm_returns_by_the_stack),
	KUNIT_CASE(etm_counts_only_what_is_committed),
	KUNIT_CASE(etm_only_the_first_trace_info_sets_the_depth),
	KUNIT_CASE(etm_commits_count_other_p0_elements),
	KUNIT_CASE(etm_elements_have_a_bound),
	KUNIT_CASE(etm_source_addresses_imply_outcomes),
	KUNIT_CASE(etm_q_elements_count_if_their_path_is_known),
	KUNIT_CASE(etm_follows_a32_and_t32),
	KUNIT_CASE(etm_loads_and_stores_can_have_atoms),
	KUNIT_CASE(etm_m_profile_chains_exceptions),
	KUNIT_CASE(etm_ignores_what_tells_no_flow),
	KUNIT_CASE(etm_tells_of_losses),
	KUNIT_CASE(etm_tells_when_code_does_not_match),
	{}
};

static struct kunit_suite etm_flow_suite = {
	.name = "etm_flow",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(etm_flow_suite);
