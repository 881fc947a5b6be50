// SPDX-License-Identifier: GPL-2.0
/* Decoding in parts against decoding in one, on simulated traces: whole, lossy and damaged. */
#include <kunit/test.h>
#include <stdlib.h>

#include "../kunit/pt_sim.h"
#include "decode/pt_packet.h"
#include "lib/counts.h"
#include "lib/program.h"
#include "lib/pt_count.h"

#define NR_STEPS	20000
#define MAX_CHUNK	150
#define MAX_PARTS	7
/* So many that a run-up has one sync point or none, and may end just after it. */
#define MANY_PARTS	100
#define NR_SEGMENTS	24

/* What can be wrong with a trace, or odd. */
#define OVERFLOWS	BIT(0)
#define GAPS		BIT(1)
#define BAD_BYTES	BIT(2)
#define NO_CODE		BIT(3)
#define ODD_PACKETS	BIT(4)
#define ALL_FLAWS	(BIT(5) - 1)

struct result {
	struct bt_trace trace;
	struct bt_tally counts;
	struct bt_outcome outcome;
	unsigned int in_vain;
};

static struct pt_sim sim;
static u8 bytes[2 * PT_SIM_TRACE];

/* These leave a state that no sync point resets: guests come and go, and the mode changes. */
static size_t add_odd_packets(u64 *seed, size_t size)
{
	static const struct {
		u8 size;
		u8 bytes[8];
	} packets[] = {
		{ 8, { 0x02, 0x43, 0x01, 0x10 } }, { 8, { 0x02, 0x43, 0x00, 0x10 } },
		{ 2, { 0x99, 0x02 } }, { 2, { 0x99, 0x21 } }, { 3, { 0x02, 0x63, 0x80 } },
	};

	for (unsigned int left = 1 + pt_random(seed, 12); left; left--) {
		unsigned int i = pt_random(seed, ARRAY_SIZE(packets));
		size_t at = pt_random(seed, 4) ? pt_random(seed, size) : 0;

		at += bt_pt_find_psb(bytes + at, size - at) + BT_PT_PSB_SIZE;
		if (at > size)
			continue;
		memmove(bytes + at + packets[i].size, bytes + at, size - at);
		memcpy(bytes + at, packets[i].bytes, packets[i].size);
		size += packets[i].size;
	}
	return size;
}

static void add_bytes(struct bt_trace *trace, u64 *seed, unsigned int flaws)
{
	struct bt_buffer *buffer = bt_trace_add_buffer(trace, BT_FORMAT_PT, "");
	size_t size = sim.input.trace_size;

	memcpy(bytes, sim.trace, size);
	if (flaws & ODD_PACKETS)
		size = add_odd_packets(seed, size);
	for (unsigned int left = flaws & BAD_BYTES ? 1 + pt_random(seed, 30) : 0; left; left--) {
		size_t at = pt_random(seed, size);

		bytes[at] = pt_random(seed, 256);
	}
	for (size_t at = 0, part; at < size; at += part) {
		part = min_t(size_t, pt_random(seed, MAX_CHUNK), size - at);
		bt_buffer_add(buffer, bytes + at, part, (flaws & GAPS) && !pt_random(seed, 12));
	}
}

static void add_code(struct bt_image *image, u64 *seed, unsigned int flaws)
{
	static const struct bt_file file = { .bytes = sim.code, .size = sizeof(sim.code) };
	size_t size = DIV_ROUND_UP(sim.input.code_size, NR_SEGMENTS);

	for (size_t at = 0; at < sim.input.code_size; at += size)
		bt_image_add(image, (struct bt_segment){
			.address = sim.input.base + at,
			.size = size,
			.name = "code",
			.file = (flaws & NO_CODE) && !pt_random(seed, 16) ? NULL : &file,
			.offset = at,
		});
	bt_image_seal(image);
}

static void count(struct result *result, u64 seed, unsigned int flaws, unsigned int nr_parts)
{
	struct bt_pass pass = { &result->trace, NULL, &result->counts, &result->outcome };

	*result = (struct result){
		.trace.no_ret_compression = sim.input.config.no_ret_compression,
		.trace.keep_resident = true,
		.trace.decoder_memory = seed & 1 ? PT_RIG_MEMORY : BT_PT_MIN_MEMORY,
	};
	add_bytes(&result->trace, &seed, flaws);
	add_code(&result->trace.image, &seed, flaws);
	bt_counts_init(&result->counts);
	pass.buffer = result->trace.buffers;
	result->in_vain = bt_pt_count_parts(&pass, nr_parts);
}

static const char *difference(const struct result *a, const struct result *b)
{
	if (a->counts.nr != b->counts.nr)
		return "the number of records";
	for (u32 i = 0; i < a->counts.nr; i++) {
		const struct bt_record *other = bt_tally_find(&b->counts, &a->counts.records[i]);

		if (!other || other->count != a->counts.records[i].count)
			return "a count";
	}
	if (memcmp(a->outcome.loss, b->outcome.loss, sizeof(a->outcome.loss)))
		return "a loss";
	if (a->outcome.error != b->outcome.error || a->outcome.error_ip != b->outcome.error_ip)
		return "the error";
	if (a->outcome.error_offset != b->outcome.error_offset)
		return "the error's offset";
	for (size_t i = 0; i < a->trace.image.nr; i++)
		if (a->trace.image.segments[i].wanted != b->trace.image.segments[i].wanted)
			return "the code that was wanted";
	return NULL;
}

static void free_result(struct result *result)
{
	bt_counts_free(&result->counts);
	bt_trace_close(&result->trace);
}

static bool syncs_often(void)
{
	size_t rest = sim.input.trace_size - BT_PT_PSB_SIZE;

	return bt_pt_find_psb(sim.trace + BT_PT_PSB_SIZE, rest) < rest;
}

static void compare(struct kunit *test, unsigned int flaws)
{
	unsigned int nr_seeds = getenv("SOAK") ? 1000 : 40, threads = 0, in_vain = 0;

	for (u64 seed = 0; seed < nr_seeds; seed++) {
		unsigned int nr_parts = 2 + seed % (MAX_PARTS - 1);
		struct result whole, split;
		const char *differs;

		pt_simulate(&sim, seed, NR_STEPS, flaws & OVERFLOWS);
		if (seed % 5 == 0 && syncs_often())
			nr_parts = MANY_PARTS;
		count(&whole, seed, flaws, 1);
		count(&split, seed, flaws, nr_parts);
		differs = difference(&whole, &split);
		if (differs)
			KUNIT_FAIL(test, "seed %llu: %s differs", seed, differs);
		threads += nr_parts - 1;
		in_vain += split.in_vain;
		free_result(&whole);
		free_result(&split);
	}
	/* Half of the traces have just one sync point. */
	KUNIT_EXPECT_GT(test, in_vain, 0);
	KUNIT_EXPECT_GT(test, threads - in_vain, threads / 8);
}

static void split_whole_traces(struct kunit *test)
{
	compare(test, 0);
}

static void split_lossy_traces(struct kunit *test)
{
	compare(test, OVERFLOWS | GAPS);
}

static void split_damaged_traces(struct kunit *test)
{
	compare(test, BAD_BYTES);
}

static void split_without_some_code(struct kunit *test)
{
	compare(test, NO_CODE);
}

static void split_among_guests_and_modes(struct kunit *test)
{
	compare(test, ODD_PACKETS);
}

static void split_with_all_flaws(struct kunit *test)
{
	compare(test, ALL_FLAWS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(split_whole_traces),
	KUNIT_CASE(split_lossy_traces),
	KUNIT_CASE(split_damaged_traces),
	KUNIT_CASE(split_without_some_code),
	KUNIT_CASE(split_among_guests_and_modes),
	KUNIT_CASE(split_with_all_flaws),
	{}
};

static struct kunit_suite suite = { .name = "pt_split", .test_cases = cases };

kunit_test_suite(suite);
