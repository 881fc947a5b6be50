// SPDX-License-Identifier: GPL-2.0
/* The ToPA ring, against a CPU that knows only the table and the manual. */
#include <kunit/test.h>
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/prandom.h>

#include "hw/topa.h"

struct cpu {
	u64 ptrs;
	bool stopped;
	unsigned int pmis;
	u64 written;
};

/* Never PAD, and out of step with any region size. */
static u8 nth_byte(u64 n)
{
	return 1 + n % 251;
}

static void cpu_write(struct kunit *test, struct cpu *cpu, const u64 *table, size_t size)
{
	u64 index = FIELD_GET(BT_PTRS_INDEX, cpu->ptrs);
	u64 offset = FIELD_GET(BT_PTRS_OFFSET, cpu->ptrs);

	while (size && !cpu->stopped) {
		u64 entry = table[index], region_size = SZ_4K << FIELD_GET(BT_TOPA_SIZE, entry);
		u8 *region = phys_to_virt(entry & PAGE_MASK);

		KUNIT_ASSERT_FALSE(test, entry & BT_TOPA_END);
		KUNIT_ASSERT_TRUE(test, IS_ALIGNED(entry & PAGE_MASK, region_size));
		KUNIT_ASSERT_LT(test, offset, region_size);
		for (; size && offset < region_size; size--)
			region[offset++] = nth_byte(cpu->written++);
		if (offset < region_size)
			break;
		cpu->pmis += !!(entry & BT_TOPA_INT);
		cpu->stopped = entry & BT_TOPA_STOP;
		if (cpu->stopped)
			break;
		offset = 0;
		if (table[++index] & BT_TOPA_END) {
			KUNIT_ASSERT_EQ(test, table[index],
					virt_to_phys((void *)table) | BT_TOPA_END);
			index = 0;
		}
	}
	cpu->ptrs = BT_PTRS_ONES | FIELD_PREP(BT_PTRS_INDEX, index) |
		    FIELD_PREP(BT_PTRS_OFFSET, offset);
}

static void trace(struct kunit *test, struct cpu *cpu, struct bt_topa *topa, size_t size)
{
	cpu->ptrs = bt_topa_arm(topa);
	cpu->stopped = false;
	cpu_write(test, cpu, topa->table, size);
	KUNIT_ASSERT_TRUE(test, bt_topa_advance(topa, cpu->ptrs));
}

/* Reads up to @size bytes, which must go on from byte *@seen, padding aside. */
static void consume(struct kunit *test, struct bt_topa *topa, size_t size, u64 *seen)
{
	while (size && bt_topa_unread(topa)) {
		size_t part, i;
		const u8 *bytes = bt_topa_peek(topa, &part);

		part = min(part, size);
		for (i = 0; i < part; i++)
			if (bytes[i] && bytes[i] != nth_byte((*seen)++))
				break;
		KUNIT_ASSERT_EQ(test, i, part);
		topa->tail += part;
		size -= part;
	}
}

static struct bt_topa *new_ring(struct kunit *test, size_t size, bool single_entry)
{
	KUNIT_ASSERT_EQ(test, bt_topa_alloc(test->priv, size, NUMA_NO_NODE, single_entry), 0);
	return test->priv;
}

static void sizes_round_up_to_whole_regions(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, bt_topa_round_size(1), SZ_512K);
	KUNIT_EXPECT_EQ(test, bt_topa_round_size(SZ_512K + 1), SZ_512K + SZ_64K);
	KUNIT_EXPECT_EQ(test, bt_topa_round_size(SZ_4M), SZ_4M);
	KUNIT_EXPECT_EQ(test, bt_topa_round_size(SZ_4M + 1), SZ_4M + SZ_128K);
	KUNIT_EXPECT_EQ(test, bt_topa_round_size(SZ_1G - 1), SZ_1G);
}

static void output_stops_before_unread_bytes(struct kunit *test)
{
	struct bt_topa *topa = new_ring(test, SZ_512K, false);
	struct cpu cpu = {};
	u64 seen = 0;

	trace(test, &cpu, topa, SZ_64K + 100);
	consume(test, topa, SZ_64K + 50, &seen);
	trace(test, &cpu, topa, SZ_1M);
	KUNIT_EXPECT_TRUE(test, cpu.stopped);
	KUNIT_EXPECT_FALSE(test, bt_topa_has_room(topa));
	KUNIT_EXPECT_EQ(test, cpu.written, SZ_512K);
	KUNIT_EXPECT_EQ(test, cpu.pmis, 8);

	consume(test, topa, SIZE_MAX, &seen);
	KUNIT_EXPECT_EQ(test, seen, cpu.written);
	KUNIT_EXPECT_TRUE(test, bt_topa_has_room(topa));
}

static void single_entry_pads_and_moves_on(struct kunit *test)
{
	struct bt_topa *topa = new_ring(test, SZ_512K, true);
	struct cpu cpu = {};
	u64 seen = 0;

	memset(topa->regions[0], 0xff, SZ_64K);
	trace(test, &cpu, topa, SZ_64K - 512);
	trace(test, &cpu, topa, 1000);
	KUNIT_EXPECT_FALSE(test, cpu.stopped);
	KUNIT_EXPECT_EQ(test, topa->head, SZ_64K + 1000);
	KUNIT_EXPECT_EQ(test, topa->table[1], virt_to_phys(topa->table) | BT_TOPA_END);

	/* With the PMI unserved, output must not wrap within the region. */
	trace(test, &cpu, topa, SZ_64K);
	KUNIT_EXPECT_TRUE(test, cpu.stopped);
	consume(test, topa, SIZE_MAX, &seen);
	KUNIT_EXPECT_EQ(test, seen, cpu.written);
}

static void impossible_pointers_are_refused(struct kunit *test)
{
	struct bt_topa *topa = new_ring(test, SZ_512K, false);
	struct cpu cpu = {};

	trace(test, &cpu, topa, 100);
	KUNIT_EXPECT_FALSE(test, bt_topa_advance(topa, FIELD_PREP(BT_PTRS_OFFSET, 99)));
	KUNIT_EXPECT_FALSE(test, bt_topa_advance(topa, FIELD_PREP(BT_PTRS_OFFSET, SZ_64K + 1)));
	KUNIT_EXPECT_FALSE(test, bt_topa_advance(topa, FIELD_PREP(BT_PTRS_INDEX, 9)));
	KUNIT_EXPECT_EQ(test, topa->head, 100);
}

static void any_schedule(struct kunit *test, bool single_entry)
{
	struct bt_topa *topa = new_ring(test, 9 * SZ_64K, single_entry);
	struct rnd_state random;
	struct cpu cpu = {};
	u64 seen = 0;

	prandom_seed_state(&random, 1);
	while (topa->head < 6 * bt_topa_size(topa)) {
		if (bt_topa_has_room(topa))
			trace(test, &cpu, topa, prandom_u32_state(&random) % SZ_128K);
		consume(test, topa, prandom_u32_state(&random) % (SZ_32K << !single_entry), &seen);
	}
	consume(test, topa, SIZE_MAX, &seen);
	KUNIT_EXPECT_EQ(test, seen, cpu.written);
}

static void every_byte_is_read_once(struct kunit *test)
{
	any_schedule(test, false);
}

static void every_byte_is_read_once_single_entry(struct kunit *test)
{
	any_schedule(test, true);
}

/* The CPU would raise a PMI or stop if the table let it. */
static void any_laps(struct kunit *test, bool single_entry, size_t size)
{
	struct bt_topa *topa = test->priv;
	u8 *copy = kunit_kmalloc(test, SZ_128K, GFP_KERNEL);
	struct rnd_state random;
	struct cpu cpu = {};
	size_t i;

	KUNIT_ASSERT_NOT_NULL(test, copy);
	KUNIT_ASSERT_EQ(test, bt_topa_alloc_circular(topa, 9 * SZ_64K, NUMA_NO_NODE, single_entry),
			0);
	KUNIT_EXPECT_EQ(test, bt_topa_size(topa), size);
	prandom_seed_state(&random, 1);
	while (cpu.written < 5 * size) {
		trace(test, &cpu, topa, SZ_128K + prandom_u32_state(&random) % (2 * size));
		bt_topa_copy(topa, topa->head, copy, SZ_128K);
		for (i = 0; i < SZ_128K && copy[i] == nth_byte(cpu.written - SZ_128K + i);)
			i++;
		KUNIT_ASSERT_EQ(test, i, SZ_128K);
	}
	KUNIT_EXPECT_EQ(test, cpu.pmis, 0);
	KUNIT_EXPECT_FALSE(test, cpu.stopped);
}

static void a_circular_ring_has_the_last_bytes(struct kunit *test)
{
	any_laps(test, false, 9 * SZ_64K);
}

static void a_circular_ring_of_one_entry_too(struct kunit *test)
{
	any_laps(test, true, SZ_512K);
}

static int topa_test_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct bt_topa), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void topa_test_exit(struct kunit *test)
{
	if (test->priv)
		bt_topa_free(test->priv);
}

static struct kunit_case topa_cases[] = {
	KUNIT_CASE(sizes_round_up_to_whole_regions),
	KUNIT_CASE(output_stops_before_unread_bytes),
	KUNIT_CASE(single_entry_pads_and_moves_on),
	KUNIT_CASE(impossible_pointers_are_refused),
	KUNIT_CASE(every_byte_is_read_once),
	KUNIT_CASE(every_byte_is_read_once_single_entry),
	KUNIT_CASE(a_circular_ring_has_the_last_bytes),
	KUNIT_CASE(a_circular_ring_of_one_entry_too),
	{}
};

static struct kunit_suite topa_suite = {
	.name = "brtally_topa",
	.init = topa_test_init,
	.exit = topa_test_exit,
	.test_cases = topa_cases,
};

kunit_test_suite(topa_suite);
