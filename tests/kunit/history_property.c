// SPDX-License-Identifier: GPL-2.0
/* Windows of simulated programs, and folding of made-up lines. */
#include <kunit/test.h>

#include "history/fold.h"
#include "history_rig.h"
#include "pt_sim.h"

#define NR_SEEDS	16
#define NR_STEPS	3000
#define NR_LINES	3000

struct fixture {
	struct pt_sim *sim;
	struct pt_rig *decoded;
	struct history_rig *rig;
};

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->sim = kunit_kzalloc(test, sizeof(*f->sim), GFP_KERNEL);
	f->decoded = kunit_kzalloc(test, sizeof(*f->decoded), GFP_KERNEL);
	f->rig = kunit_kzalloc(test, sizeof(*f->rig), GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, f->sim && f->decoded && f->rig);
	test->priv = f;
	return 0;
}

static struct bt_events *open_events(struct history_rig *rig)
{
	return bt_events_open(&rig->window, history_memory(rig, BT_WINDOW_MIN_MEMORY),
			      BT_WINDOW_MIN_MEMORY);
}

/* Returns how many edges the window has. They must be the last that ran. */
static unsigned int expect_last_edges(struct kunit *test, u64 seed)
{
	struct fixture *f = test->priv;
	struct bt_events *events = open_events(f->rig);
	u64 base = f->sim->input.base;
	unsigned int nr = 0;

	while (bt_events_next_edge(events))
		nr++;
	KUNIT_ASSERT_LE(test, nr, f->sim->path_size);
	events = open_events(f->rig);
	for (unsigned int i = f->sim->path_size - nr; i < f->sim->path_size; i++) {
		const struct bt_event *edge = bt_events_next_edge(events);

		KUNIT_ASSERT_TRUE_MSG(test, edge->from == base + f->sim->path[i].from &&
				      edge->to == base + f->sim->path[i].to,
				      "seed %llu, edge %u", seed, i);
	}
	return nr;
}

static void history_is_the_run_however_it_is_cut(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct bt_window *window = &f->rig->window;
	unsigned int nr_partial = 0;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		u64 state = seed;

		pt_simulate(f->sim, seed, NR_STEPS, false);
		history_rig_start(f->rig, &f->sim->input);
		KUNIT_EXPECT_EQ(test, expect_last_edges(test, seed), f->sim->path_size);
		while (window->size) {
			size_t cut = 1 + pt_random(&state, window->size);

			window->trace += cut;
			window->size -= cut;
			nr_partial += !!expect_last_edges(test, seed);
		}
	}
	KUNIT_EXPECT_GT(test, nr_partial, NR_SEEDS / 2);
}

static void history_sums_to_the_counts(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct pt_input *input = &f->sim->input;

	for (u64 seed = 100; seed < 100 + NR_SEEDS; seed++) {
		u64 state = seed;
		const char *error;

		pt_simulate(f->sim, seed, NR_STEPS, seed & 1);
		for (unsigned int i = seed & 2 ? 6 : 0; i; i--)
			f->sim->trace[pt_random(&state, input->trace_size)] ^= seed + i;
		input->config.host_only = true;
		pt_rig_decode(f->decoded, input, pt_random_manner(seed));
		history_rig_start(f->rig, input);
		f->rig->window.ending = seed % 3;
		error = history_check_counts(f->rig, f->decoded) ?: history_check_text(f->rig);
		KUNIT_EXPECT_TRUE_MSG(test, !error, "seed %llu: %s", seed, error);
	}
}

struct folding {
	struct bt_fold fold;
	u8 in[NR_LINES], out[NR_LINES];
	u16 starts[NR_LINES];		/* where in @out each line that was taken begins */
	unsigned int nr_out, nr_taken;
};

static void unfold(struct kunit *test, struct folding *f)
{
	const struct bt_line *line;

	while ((line = bt_fold_take(&f->fold))) {
		unsigned int size = 0, more = 1;

		if (line->type == BT_LINE_LOOP) {
			KUNIT_ASSERT_LE(test, line->from, f->nr_taken);
			size = f->nr_out - f->starts[f->nr_taken - line->from];
			more = size * (line->to - 1);
		}
		KUNIT_ASSERT_LE(test, f->nr_out + more, NR_LINES);
		f->starts[f->nr_taken++] = f->nr_out;
		for (; more; more--, f->nr_out++)
			f->out[f->nr_out] = size ? f->out[f->nr_out - size] : line->from;
	}
}

static void history_folds_without_loss(struct kunit *test)
{
	struct folding *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		unsigned int distance = 0, left = 0;
		u64 state = seed;

		memset(f, 0, sizeof(*f));
		for (unsigned int i = 0; i < NR_LINES; i++) {
			if (!left--) {
				distance = pt_random(&state, seed & 1 ? 8 : 200);
				left = pt_random(&state, 4 * distance + 9);
			}
			f->in[i] = distance && distance <= i ? f->in[i - distance] :
							       pt_random(&state, 2 + seed);
			bt_fold_add(&f->fold, &(struct bt_line){ .from = f->in[i] });
			unfold(test, f);
		}
		bt_fold_end(&f->fold);
		unfold(test, f);
		KUNIT_EXPECT_EQ(test, f->nr_out, NR_LINES);
		KUNIT_EXPECT_EQ_MSG(test, memcmp(f->in, f->out, NR_LINES), 0, "seed %llu", seed);
		KUNIT_EXPECT_LT(test, f->nr_taken, NR_LINES);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(history_is_the_run_however_it_is_cut),
	KUNIT_CASE(history_sums_to_the_counts),
	KUNIT_CASE(history_folds_without_loss),
	{}
};

static struct kunit_suite history_property_suite = {
	.name = "history_property",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(history_property_suite);
