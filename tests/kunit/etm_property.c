// SPDX-License-Identifier: GPL-2.0
/* The ETM decoder against simulated programs, and its cached path against the plain walker. */
#include <kunit/test.h>

#include "etm_sim.h"

#define NR_SEEDS	24
#define NR_STEPS	8000
#define MAX_OVERRUN	1500

struct fixture {
	struct etm_sim *sim;
	struct etm_rig *cached, *plain;
	struct pt_counts *edges;
};

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	*f = (struct fixture){
		.sim = kunit_kzalloc(test, sizeof(*f->sim), GFP_KERNEL),
		.cached = kunit_kzalloc(test, sizeof(*f->cached), GFP_KERNEL),
		.plain = kunit_kzalloc(test, sizeof(*f->plain), GFP_KERNEL),
		.edges = kunit_kzalloc(test, sizeof(*f->edges), GFP_KERNEL),
	};
	KUNIT_ASSERT_TRUE(test, f->sim && f->cached && f->plain && f->edges);
	test->priv = f;
	return 0;
}

static void decode_both(struct kunit *test, u64 seed)
{
	struct fixture *f = test->priv;

	etm_rig_decode(f->plain, &f->sim->input, (struct pt_manner){ .plain = true });
	etm_rig_decode(f->cached, &f->sim->input, pt_random_manner(seed));
	KUNIT_EXPECT_TRUE_MSG(test, etm_rigs_agree(f->cached, f->plain), "seed %llu", seed);
	KUNIT_EXPECT_LE_MSG(test, f->cached->worst_overrun, MAX_OVERRUN, "seed %llu", seed);
}

static void etm_counts_what_ran(struct kunit *test)
{
	struct fixture *f = test->priv;
	u64 evictions = 0;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		etm_simulate(f->sim, seed, NR_STEPS);
		decode_both(test, seed);
		evictions += f->cached->stats->evictions;
		etm_rig_edges(f->cached, f->edges);
		KUNIT_ASSERT_FALSE(test, f->cached->counts.full);
		KUNIT_EXPECT_EQ_MSG(test, etm_rig_losses(f->cached), 0, "seed %llu: %s", seed,
				    f->cached->stats->error);
		KUNIT_EXPECT_FALSE_MSG(test, pt_counts_excess(f->edges, &f->sim->edges) ||
				       pt_counts_excess(&f->sim->edges, f->edges),
				       "seed %llu", seed);
		KUNIT_EXPECT_EQ(test, etm_rig_instructions(f->cached), f->sim->nr_instructions);
	}
	KUNIT_EXPECT_GT(test, evictions, 0);
}

static void etm_survives_damage(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct etm_sim *sim = f->sim;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		u64 random = seed;

		etm_simulate(sim, seed, NR_STEPS);
		for (unsigned int i = 0; i < 30; i++) {
			sim->trace[pt_random(&random, sim->input.trace_size)] ^= BIT(i % 8);
			sim->code[pt_random(&random, sizeof(sim->code))] ^= BIT(i % 8);
		}
		decode_both(test, seed);
		KUNIT_EXPECT_GT_MSG(test, etm_rig_losses(f->cached), 0, "seed %llu", seed);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(etm_counts_what_ran),
	KUNIT_CASE(etm_survives_damage),
	{}
};

static struct kunit_suite etm_property_suite = {
	.name = "etm_property",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(etm_property_suite);
