// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/errno.h>

#include "decode/etm/reader.h"
#include "etm_rig.h"

#define MAX_PACKETS	16

#define VALUE(n)	.value = (n), .has = BT_ETM_HAS_VALUE
#define ADDRESS(n)	.address = (n), .has = BT_ETM_HAS_ADDRESS
#define HAS(a, b)	.has = BT_ETM_HAS_##a | BT_ETM_HAS_##b
#define HISTORY		"W @3333333333333330 @2222222222222221 @1111111111111110 "

static const struct bt_etm_regs v4 = {
	ETM_V4(6), .idr0 = ETM_IDR0, .idr2 = ETM_IDR2, .configr = ETM_COND | ETM_DATA,
	.m_profile = true,
};

static const struct bt_etm_regs ete = { ETM_ETE(3), .idr0 = ETM_IDR0, .idr2 = ETM_IDR2 };
static const struct bt_etm_regs bare = { ETM_V4(0) };
static const struct bt_etm_regs deep = { ETM_V4(0), .idr8 = 40 };

/* The last packet of a script, which follows an A-sync. */
struct sample {
	const struct bt_etm_regs *regs;
	const char *script;
	struct bt_etm_packet packet;
};

struct listing {
	struct bt_etm_packet packets[MAX_PACKETS];
	size_t nr;
	u8 trace[256];
};

static struct listing *list(struct kunit *test, const struct bt_etm_regs *regs, bool synced,
			    const char *script, size_t cut)
{
	struct listing *l = kunit_kzalloc(test, sizeof(*l), GFP_KERNEL);
	struct bt_etm_reader reader;
	struct bt_etm_unit unit;
	size_t size;

	KUNIT_ASSERT_NOT_NULL(test, l);
	KUNIT_ASSERT_EQ(test, bt_etm_unit_init(&unit, regs), 0);
	bt_etm_reader_init(&reader, &unit);
	size = etm_assemble(l->trace, synced ? "A" : "");
	size += etm_assemble(l->trace + size, script);
	for (size_t at = 0; at < size;) {
		KUNIT_ASSERT_LT(test, l->nr, MAX_PACKETS - 1);
		at += bt_etm_read(&reader, &l->packets[l->nr], l->trace + at, min(cut, size - at));
		l->nr += !!l->packets[l->nr].type;
	}
	bt_etm_reader_end(&reader, &l->packets[l->nr]);
	l->nr += !!l->packets[l->nr].type;
	return l;
}

static void expect_packet(struct kunit *test, const struct bt_etm_packet *p,
			  const struct sample *sample)
{
	const struct bt_etm_packet *q = &sample->packet;
	const u64 pairs[][2] = {
		{ p->type, q->type }, { p->has, q->has }, { p->value, q->value },
		{ p->address, q->address }, { p->atoms, q->atoms }, { p->count, q->count },
		{ p->cycles, q->cycles }, { p->context, q->context }, { p->vmid, q->vmid },
		{ p->context_id, q->context_id }, { p->nr_results, q->nr_results },
		{ p->keys[0], q->keys[0] }, { p->keys[1], q->keys[1] },
		{ p->results[0], q->results[0] }, { p->results[1], q->results[1] },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		KUNIT_EXPECT_EQ_MSG(test, pairs[i][0], pairs[i][1], "%s: field %zu", sample->script,
				    i);
}

/* Whole, and byte by byte. */
static void check_samples(struct kunit *test, const struct sample *samples, size_t nr)
{
	for (size_t i = 0; i < 2 * nr; i++) {
		const struct sample *sample = &samples[i / 2];
		struct listing *l = list(test, sample->regs, true, sample->script, i % 2 ? 1 : 256);

		expect_packet(test, &l->packets[l->nr - 1], sample);
	}
}

#define CHECK(test, ...) do {							\
	static const struct sample samples[] = { __VA_ARGS__ };			\
										\
	check_samples(test, samples, ARRAY_SIZE(samples));			\
} while (0)

#define IS(name, ...)	{ .type = BT_ETM_##name, __VA_ARGS__ }

static void etm_plain_packets(struct kunit *test)
{
	CHECK(test,
	      { &bare, "00 03", IS(DISCARD) },
	      { &bare, "00 05", IS(OVERFLOW) },
	      { &bare, "04", IS(TRACE_ON) },
	      { &bare, "07", IS(EXCEPTION_RETURN) },
	      { &bare, "7b", IS(EVENT, VALUE(0xb)) },
	      { &bare, "80", IS(CONTEXT) },
	      { &v4, "05", IS(FUNCTION_RETURN) },
	      { &v4, "70", IS(IGNORE) },
	      { &v4, "25", IS(NUMBERED_SYNC, VALUE(5)) },
	      { &v4, "2c", IS(UNNUMBERED_SYNC, VALUE(4)) },
	      { &ete, "0a", IS(TRANSACTION_START) },
	      { &ete, "0b", IS(TRANSACTION_COMMIT) },
	      { &bare, "01 1f 01 82 01 03 84 02 05",
		IS(TRACE_INFO, .value = 1, .keys = { 0x82 }, .count = 3, .cycles = 0x104,
		   HAS(VALUE, KEY) | BT_ETM_HAS_COUNT | BT_ETM_HAS_CYCLES) },
	      { &bare, "01 81 00 05", IS(TRACE_INFO, VALUE(5)) });
}

static void etm_newer_packets(struct kunit *test)
{
	CHECK(test,
	      { &v4, "88", IS(TS_MARKER) },
	      { &ete, "88", IS(TS_MARKER) },
	      { &ete, "09 02 01 02 03 04 05 06 07 88",
		IS(INSTRUMENTATION, VALUE(0x8807060504030201), .context = 2) },
	      { &ete, "81 3a", IS(CONTEXT, .has = BT_ETM_HAS_CONTEXT,
		.context = 2 | BT_ETM_CONTEXT_NSE | BT_ETM_CONTEXT_SF | BT_ETM_CONTEXT_NS) });
}

static void etm_packets_follow_the_unit(struct kunit *test)
{
	static const char *const not_in_v4_0[] = {
		"05", "09", "0a", "0b", "20", "28", "40", "43", "44", "48", "50", "68", "6c", "6d",
		"70", "88", "a0", "af", "b0", "b9",
	};
	static const char *const nowhere[] = {
		"08", "47", "4b", "60", "84", "87", "93", "97", "9f", "a3", "ad", "b3", "ba", "bf",
	};
	static const struct bt_etm_regs v3 = { .idr1 = 0x350 };
	static const struct bt_etm_regs long_ids = { ETM_V4(0), .idr2 = U32_MAX };
	struct bt_etm_unit unit;

	for (size_t i = 0; i < ARRAY_SIZE(not_in_v4_0); i++)
		check_samples(test, &(struct sample){ &bare, not_in_v4_0[i], IS(RESERVED) }, 1);
	for (size_t i = 0; i < ARRAY_SIZE(nowhere); i++) {
		check_samples(test, &(struct sample){ &v4, nowhere[i], IS(RESERVED) }, 1);
		check_samples(test, &(struct sample){ &ete, nowhere[i], IS(RESERVED) }, 1);
	}
	CHECK(test, { &ete, "07", IS(RESERVED) });
	KUNIT_EXPECT_EQ(test, bt_etm_unit_init(&unit, &v3), -EINVAL);
	KUNIT_EXPECT_EQ(test, bt_etm_unit_init(&unit, &long_ids), -EINVAL);
}

static void etm_atom_packets(struct kunit *test)
{
	CHECK(test,
	      { &bare, "f6", IS(ATOMS_1, .atoms = 0x2) },
	      { &bare, "d9", IS(ATOMS_2, .atoms = 0x5) },
	      { &bare, "fe", IS(ATOMS_3, .atoms = 0xe) },
	      { &bare, "dc", IS(ATOMS_4, .atoms = 0x1e) },
	      { &bare, "d7", IS(ATOMS_5, .atoms = 0x35) },
	      { &bare, "f5", IS(ATOMS_5, .atoms = 0x3e) },
	      { &bare, "c0", IS(ATOMS_6, .atoms = 0x1f) },
	      { &bare, "d4", IS(ATOMS_6, .atoms = 0x1ffffff) },
	      { &bare, "f4", IS(ATOMS_6, .atoms = 0x17fffff) });
}

static void etm_address_packets(struct kunit *test)
{
	CHECK(test,
	      { &ete, HISTORY "90", IS(TARGET_MATCH, ADDRESS(0x1111111111111110)) },
	      { &ete, HISTORY "91", IS(TARGET_MATCH, ADDRESS(0x2222222222222221)) },
	      { &ete, HISTORY "92 92", IS(TARGET_MATCH, ADDRESS(0x2222222222222221)) },
	      { &ete, HISTORY "01 00 92", IS(TARGET_MATCH, ADDRESS(0)) },
	      { &ete, HISTORY "95 02", IS(TARGET_SHORT, ADDRESS(0x1111111111111008)) },
	      { &ete, HISTORY "95 82 7f", IS(TARGET_SHORT, ADDRESS(0x111111111110fe08)) },
	      { &ete, HISTORY "91 95 02", IS(TARGET_SHORT, ADDRESS(0x2222222222222208)) },
	      { &ete, HISTORY "96 02", IS(TARGET_SHORT_T32, ADDRESS(0x1111111111111105)) },
	      { &ete, HISTORY "96 82 ff", IS(TARGET_SHORT_T32, ADDRESS(0x111111111111ff05)) },
	      { &ete, HISTORY "9a 01 01 82 83", IS(TARGET_32, ADDRESS(0x1111111183820204)) },
	      { &ete, HISTORY "X 9b 01 81 82 83", IS(TARGET_32_T32, ADDRESS(0x83828103)) },
	      { &ete, "9d 7f 7f 03 04 05 06 07 88", IS(TARGET_64, ADDRESS(0x880706050403fffc)) },
	      { &ete, "9e 7f ff 03 04 00 00 00 00", IS(TARGET_64_T32, ADDRESS(0x0403ffff)) },
	      { &ete, HISTORY "b2", IS(SOURCE_MATCH, ADDRESS(0x3333333333333330)) },
	      { &ete, HISTORY "b4 02 90", IS(TARGET_MATCH, ADDRESS(0x1111111111111008)) },
	      { &ete, "b5 02", IS(SOURCE_SHORT_T32, ADDRESS(0x5)) },
	      { &ete, "b6 01 01 02 03", IS(SOURCE_32, ADDRESS(0x03020204)) },
	      { &ete, "b7 01 01 02 03", IS(SOURCE_32_T32, ADDRESS(0x03020103)) },
	      { &ete, "<ffff000000001234", IS(SOURCE_64, ADDRESS(0xffff000000001234)) },
	      { &ete, "<1235", IS(SOURCE_64_T32, ADDRESS(0x1235)) },
	      { &ete, "86 01 01 02 03 00 00 00 00 c1 01 02 03 04 05 06 07 08",
		IS(CONTEXT_64_T32, HAS(ADDRESS, CONTEXT), .address = 0x03020103, .context = 0xc1,
		   .vmid = 0x04030201, .context_id = 0x08070605) });
}

static void etm_q_packets(struct kunit *test)
{
	CHECK(test,
	      { &ete, HISTORY "a2 85 01",
		IS(Q, HAS(ADDRESS, COUNT), .address = 0x3333333333333330, .count = 0x85) },
	      { &ete, "a5 81 01 07", IS(Q, HAS(ADDRESS, COUNT), .address = 0x204, .count = 7) },
	      { &ete, "a6 01 07", IS(Q, HAS(ADDRESS, COUNT), .address = 0x3, .count = 7) },
	      { &ete, "aa 01 00 00 01 07",
		IS(Q, HAS(ADDRESS, COUNT), .address = 0x1000004, .count = 7) },
	      { &ete, "ab 01 00 00 01 07",
		IS(Q, HAS(ADDRESS, COUNT), .address = 0x1000003, .count = 7) },
	      { &ete, "ac 07", IS(Q, .has = BT_ETM_HAS_COUNT, .count = 7) },
	      { &ete, "af", IS(Q) });
}

static void etm_exception_packets(struct kunit *test)
{
	CHECK(test,
	      { &bare, "06 1d", IS(EXCEPTION, VALUE(0xe)) },
	      { &bare, "06 5c", IS(EXCEPTION, .value = 0xe, HAS(VALUE, TARGET)) },
	      { &v4, "06 83 30", IS(EXCEPTION, VALUE(0x201)) },
	      { &v4, "06 01 70", IS(IGNORE) },
	      { &ete, "06 01 70", IS(PE_RESET) },
	      { &ete, "06 31 70", IS(TRANSACTION_FAIL) },
	      { &ete, HISTORY "06 31 70 91", IS(TARGET_MATCH, ADDRESS(0x1111111111111110)) });
}

static void etm_speculation_packets(struct kunit *test)
{
	CHECK(test,
	      { &deep, "2d 81 01", IS(COMMIT, .has = BT_ETM_HAS_COMMIT, .count = 0x81) },
	      { &deep, "2e 05", IS(CANCEL_1, .has = BT_ETM_HAS_CANCEL, .count = 5) },
	      { &deep, "2f 05", IS(CANCEL_1_MISPREDICT, HAS(CANCEL, MISPREDICT), .count = 5) },
	      { &deep, "30", IS(MISPREDICT, .has = BT_ETM_HAS_MISPREDICT) },
	      { &deep, "32", IS(MISPREDICT, .has = BT_ETM_HAS_MISPREDICT, .atoms = 0x7) },
	      { &deep, "37", IS(CANCEL_2, HAS(CANCEL, MISPREDICT), .count = 1, .atoms = 0x2) },
	      { &deep, "3a", IS(CANCEL_3, HAS(CANCEL, MISPREDICT), .count = 3) },
	      { &deep, "3f", IS(CANCEL_3, HAS(CANCEL, MISPREDICT), .count = 5, .atoms = 0x3) });
}

static void etm_cycle_counts(struct kunit *test)
{
	CHECK(test,
	      { &deep, "01 08 10 0e 02 81 01",
		IS(CYCLES_1, HAS(COMMIT, CYCLES), .count = 2, .cycles = 0x91) },
	      { &deep, "0f 02", IS(CYCLES_1, .has = BT_ETM_HAS_COMMIT, .count = 2) },
	      { &ete, "0e 05", IS(CYCLES_1, .has = BT_ETM_HAS_CYCLES, .cycles = 5) },
	      { &ete, "0f", IS(CYCLES_1) },
	      { &deep, "01 08 10 1e",
		IS(CYCLES_3, HAS(COMMIT, CYCLES), .count = 4, .cycles = 0x12) },
	      { &ete, "1e", IS(CYCLES_3, .has = BT_ETM_HAS_CYCLES, .cycles = 2) });
}

static void etm_format_2_has_its_f_bit_in_the_header(struct kunit *test)
{
	CHECK(test,
	      { &deep, "0c 21", IS(CYCLES_2, HAS(COMMIT, CYCLES), .count = 3, .cycles = 1) },
	      { &deep, "0d 20", IS(CYCLES_2, HAS(COMMIT, CYCLES), .count = 27) });
}

static void etm_format_2_commits_nothing_with_commopt(struct kunit *test)
{
	CHECK(test, { &ete, "0d 21", IS(CYCLES_2, .has = BT_ETM_HAS_CYCLES, .cycles = 1) });
}

static void etm_commit_is_never_negative(struct kunit *test)
{
	CHECK(test,
	      { &bare, "0d e0", IS(BAD_SEQUENCE) },
	      { &bare, "2d ff ff ff ff 0f",
		IS(COMMIT, .has = BT_ETM_HAS_COMMIT, .count = U32_MAX) });
}

#define ALL_ONES	"02 ff ff ff ff ff ff ff ff ff "

static void etm_long_timestamps_keep_their_bits(struct kunit *test)
{
	CHECK(test,
	      { &bare, "02 80 80 80 80 80 80 80 80 80", IS(TIMESTAMP, VALUE(BIT_ULL(63))) },
	      { &bare, ALL_ONES "02 00", IS(TIMESTAMP, VALUE(GENMASK_ULL(63, 7))) },
	      { &bare, ALL_ONES "02 80 80 80 80 80 80 00",
		IS(TIMESTAMP, VALUE(GENMASK_ULL(63, 49))) },
	      { &bare, ALL_ONES "02 80 80 80 80 80 80 80 00",
		IS(TIMESTAMP, VALUE(GENMASK_ULL(63, 56))) },
	      { &bare, ALL_ONES "01 00 03 01 82 01",
		IS(TIMESTAMP, .value = 1, .cycles = 0x82, HAS(VALUE, CYCLES)) });
}

static void etm_fields_have_a_bound(struct kunit *test)
{
	CHECK(test,
	      { &v4, "2d 80 80 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "2e 80 80 80 80 10", IS(BAD_SEQUENCE) },
	      { &v4, "0e 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "03 00 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "01 80 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "01 01 80 80 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "ac 80 80 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "6c 80 80 80 80 80", IS(BAD_SEQUENCE) },
	      { &v4, "6e 80 80 80 80 80 80", IS(BAD_SEQUENCE) });
}

static void etm_conditions_keep_keys_and_mask_results(struct kunit *test)
{
	CHECK(test,
	      { &v4, "6c 85 01", IS(COND_1, .has = BT_ETM_HAS_KEY, .keys = { 0x85 }) },
	      { &v4, "42", IS(COND_2, VALUE(2)) },
	      { &v4, "6d 07", IS(COND_3, VALUE(7)) },
	      { &v4, "43", IS(COND_FLUSH) },
	      { &v4, "6f 7a", IS(RESULT_1, VALUE(1), .nr_results = 1, .keys = { 7 },
		.results = { 0xa }) },
	      { &v4, "6a f1 03 25", IS(RESULT_1, VALUE(2), .nr_results = 2, .keys = { 0x1f, 2 },
		.results = { 1, 5 }) },
	      { &v4, "4e", IS(RESULT_2, VALUE(6)) },
	      { &v4, "5a bc", IS(RESULT_3, VALUE(0xabc)) },
	      { &v4, "45", IS(RESULT_4, VALUE(1)) });
}

static void etm_context_without_ids_is_two_bytes(struct kunit *test)
{
	CHECK(test, { &bare, "81 d0 04", IS(TRACE_ON) });
}

static void etm_address_follows_its_own_context(struct kunit *test)
{
	CHECK(test,
	      { &ete, HISTORY "82 01 00 00 01 00",
		IS(CONTEXT_32, HAS(ADDRESS, CONTEXT), .address = 0x01000004) },
	      { &ete, HISTORY "83 01 00 00 01 00",
		IS(CONTEXT_32_T32, HAS(ADDRESS, CONTEXT), .address = 0x01000003) },
	      { &ete, HISTORY "X 82 01 00 00 01 10",
		IS(CONTEXT_32, HAS(ADDRESS, CONTEXT), .address = 0x1111111101000004,
		   .context = BT_ETM_CONTEXT_SF) });
}

/* @types ends with BT_ETM_NO_PACKET. */
static struct listing *expect_types(struct kunit *test, const char *script, const u8 *types)
{
	struct listing *l = NULL;

	for (size_t cut = 1; cut < 20; cut++) {
		l = list(test, &ete, false, script, cut);
		KUNIT_EXPECT_EQ_MSG(test, l->nr, strlen((const char *)types), "%s", script);
		for (size_t i = 0; types[i]; i++)
			KUNIT_EXPECT_EQ_MSG(test, l->packets[i].type, types[i], "%s: %zu", script,
					    i);
	}
	return l;
}

#define TYPES(...)	((const u8 []){ __VA_ARGS__, BT_ETM_NO_PACKET })

static void etm_cut_packet_does_not_swallow_async(struct kunit *test)
{
	struct listing *l;

	l = expect_types(test, "A 9d 01 A 04",
			 TYPES(BT_ETM_ASYNC, BT_ETM_TARGET_64, BT_ETM_BAD_SEQUENCE, BT_ETM_ASYNC,
			       BT_ETM_TRACE_ON));
	KUNIT_EXPECT_EQ(test, l->packets[3].offset, 14);
	expect_types(test, "A 09 A", TYPES(BT_ETM_ASYNC, BT_ETM_INSTRUMENTATION,
					   BT_ETM_BAD_SEQUENCE, BT_ETM_ASYNC));
	expect_types(test, "A @0 A", TYPES(BT_ETM_ASYNC, BT_ETM_TARGET_64, BT_ETM_ASYNC));
	expect_types(test, "A 04 00 00 00 80", TYPES(BT_ETM_ASYNC, BT_ETM_TRACE_ON,
						     BT_ETM_BAD_SEQUENCE));
}

static void etm_streams_begin_and_end_anywhere(struct kunit *test)
{
	struct listing *l;

	l = expect_types(test, "f7 00 80 00 00 05 A 95", TYPES(BT_ETM_NOT_SYNC, BT_ETM_ASYNC,
							       BT_ETM_INCOMPLETE));
	KUNIT_EXPECT_EQ(test, l->packets[0].value, 3);
	KUNIT_EXPECT_EQ(test, l->packets[1].offset, 6);
	KUNIT_EXPECT_EQ(test, l->packets[2].offset, 18);
	l = expect_types(test, "00 00 A 00 00 A 00 00", TYPES(BT_ETM_NOT_SYNC, BT_ETM_ASYNC,
							      BT_ETM_ASYNC));
	KUNIT_EXPECT_NULL(test, bt_etm_fault(&l->packets[0]));
	expect_types(test, "f7 f7", TYPES(BT_ETM_NOT_SYNC));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(etm_plain_packets),
	KUNIT_CASE(etm_newer_packets),
	KUNIT_CASE(etm_packets_follow_the_unit),
	KUNIT_CASE(etm_atom_packets),
	KUNIT_CASE(etm_address_packets),
	KUNIT_CASE(etm_q_packets),
	KUNIT_CASE(etm_exception_packets),
	KUNIT_CASE(etm_speculation_packets),
	KUNIT_CASE(etm_cycle_counts),
	KUNIT_CASE(etm_format_2_has_its_f_bit_in_the_header),
	KUNIT_CASE(etm_format_2_commits_nothing_with_commopt),
	KUNIT_CASE(etm_commit_is_never_negative),
	KUNIT_CASE(etm_long_timestamps_keep_their_bits),
	KUNIT_CASE(etm_fields_have_a_bound),
	KUNIT_CASE(etm_conditions_keep_keys_and_mask_results),
	KUNIT_CASE(etm_context_without_ids_is_two_bytes),
	KUNIT_CASE(etm_address_follows_its_own_context),
	KUNIT_CASE(etm_cut_packet_does_not_swallow_async),
	KUNIT_CASE(etm_streams_begin_and_end_anywhere),
	{}
};

static struct kunit_suite etm_packet_suite = {
	.name = "etm_packet",
	.test_cases = cases,
};

kunit_test_suite(etm_packet_suite);
