// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "decode/etm/frame.h"
#include "etm_rig.h"

#define GAP	0xff
#define SYNC	"ff ff ff 7f "
/* ID 0x10, and 14 bytes of it. */
#define FIRST	"21 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e 00 "
#define OF_FIRST	"10 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e "
#define PLAIN	"20 21 22 23 24 25 26 27 28 29 2a 2b 2c 2d 2e a5 "

/* The bytes that came out, with each new ID, or GAP, in between. */
struct output {
	struct bt_frames frames;
	u8 id;
	size_t size;
	u8 bytes[128], input[128], expected[128];
};

static void take(void *ctx, u8 id, const u8 *bytes, size_t size)
{
	struct output *out = ctx;

	if (id != out->id)
		out->bytes[out->size++] = id;
	out->id = id;
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

static void gap(void *ctx)
{
	struct output *out = ctx;

	out->bytes[out->size++] = GAP;
	out->id = GAP;
}

static void check(struct kunit *test, bool from_port, const char *input, const char *expected,
		  bool whole)
{
	struct output *out = kunit_kzalloc(test, sizeof(*out), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, out);
	for (size_t cut = 1; cut < 40; cut++) {
		size_t size;

		memset(out, 0, sizeof(*out));
		out->frames.take = take;
		out->frames.gap = gap;
		out->frames.ctx = out;
		out->frames.from_port = from_port;
		size = etm_assemble(out->input, input);
		for (size_t at = 0; at < size; at += cut)
			bt_frames_feed(&out->frames, out->input + at, min(cut, size - at));
		KUNIT_EXPECT_EQ(test, bt_frames_end(&out->frames), whole);
		KUNIT_EXPECT_EQ_MSG(test, out->size, etm_assemble(out->expected, expected), "%s",
				    input);
		KUNIT_EXPECT_EQ_MSG(test, memcmp(out->bytes, out->expected, out->size), 0, "%s",
				    input);
	}
}

static void frames_restore_low_bits(struct kunit *test)
{
	check(test, false, FIRST PLAIN, OF_FIRST "21 21 22 23 25 25 26 27 28 29 2b 2b 2c 2d 2f",
	      true);
}

static void frames_switch_ids_at_once_or_a_byte_later(struct kunit *test)
{
	check(test, false, "21 01 23 02 25 03 04 05 01 06 e1 07 21 08 23 04 " FIRST,
	      "10 01 11 02 03 12 04 05 10 08 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e", true);
}

static void frames_need_an_id_first(struct kunit *test)
{
	check(test, false, PLAIN FIRST, OF_FIRST, true);
}

static void frames_of_syncs_are_gaps(struct kunit *test)
{
	check(test, false, FIRST SYNC SYNC SYNC SYNC PLAIN FIRST, OF_FIRST "ff " OF_FIRST, true);
}

static void frames_can_be_cut_short(struct kunit *test)
{
	check(test, false, FIRST "20 21", OF_FIRST, false);
	check(test, false, FIRST "00 00", OF_FIRST, true);
}

static void ports_align_by_syncs(struct kunit *test)
{
	check(test, true, "21 01 02 " SYNC SYNC
	      "21 01 ff 7f 02 03 04 05 06 07 08 09 0a 0b 0c 0d ff 7f 0e 00 " SYNC, OF_FIRST, true);
	check(test, true, SYNC "21 01 02 " SYNC FIRST, "ff " OF_FIRST, true);
	check(test, true, FIRST, "", true);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(frames_restore_low_bits),
	KUNIT_CASE(frames_switch_ids_at_once_or_a_byte_later),
	KUNIT_CASE(frames_need_an_id_first),
	KUNIT_CASE(frames_of_syncs_are_gaps),
	KUNIT_CASE(frames_can_be_cut_short),
	KUNIT_CASE(ports_align_by_syncs),
	{}
};

static struct kunit_suite etm_frame_suite = {
	.name = "etm_frame",
	.test_cases = cases,
};

kunit_test_suite(etm_frame_suite);
