// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: brtally-time [-m BYTES] brtally|libipt|opencsd FOLDER [EDGES_FILE]
 *        brtally-time memory FOLDER
 *
 * Prints the CPU seconds of a cold pass: from nothing but the trace and its code
 * in memory, through set-up and decoding, to final counts in a table. -m sets
 * the memory of our PT decoder, and `memory` prints the least with which it evicts nothing.
 */
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "blocks.h"
#include "lib/counts.h"
#include "lib/parse.h"
#include "lib/pass.h"
#include "lib/program.h"
#include "lib/pt_count.h"
#include "ranges.h"

/* Short passes are noisy, so take the best of several, each with a new decoder. */
#define MAX_PASSES	5
#define ENOUGH_SECONDS	1.0

#define MAX_MEMORY	BIT(30)

typedef void pass_fn(const struct bt_trace *trace, struct bt_tally *counts,
		     struct bt_outcome *outcome);

static const struct decoder {
	const char *name;
	pass_fn *pass;
} decoders[] = {
	{ "brtally", bt_pass_count },
	{ "libipt", bt_count_blocks },
	{ "opencsd", bt_count_ranges },
};

static pass_fn *pass_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++)
		if (!strcmp(name, decoders[i].name))
			return decoders[i].pass;
	return NULL;
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void save_edges(struct bt_tally *counts, const char *path)
{
	struct seq_file edges = { fopen(path, "w") };

	if (!edges.file)
		bt_die("%s: %m", path);
	bt_counts_show_edges(&edges, counts);
	if (ferror(edges.file) || fclose(edges.file))
		bt_die("%s: %m", path);
}

static double time_pass(pass_fn *pass, const struct bt_trace *trace, const char *edges_path)
{
	double start = cpu_seconds(), seconds;
	struct bt_outcome outcome = {};
	struct bt_tally counts;

	bt_counts_init(&counts);
	pass(trace, &counts, &outcome);
	seconds = cpu_seconds() - start;
	if (edges_path)
		save_edges(&counts, edges_path);
	bt_counts_free(&counts);
	return seconds;
}

static double best_time(pass_fn *pass, const struct bt_trace *trace, const char *edges_path)
{
	double best = 0, total = 0;

	for (int i = 0; i < MAX_PASSES && total < ENOUGH_SECONDS; i++) {
		double seconds = time_pass(pass, trace, i ? NULL : edges_path);

		total += seconds;
		if (!i || seconds < best)
			best = seconds;
	}
	return best;
}

static bool evicts(struct bt_trace *trace, size_t memory)
{
	struct bt_outcome outcome = {};
	struct bt_tally counts;

	trace->decoder_memory = memory;
	bt_counts_init(&counts);
	bt_pass_count(trace, &counts, &outcome);
	bt_counts_free(&counts);
	return outcome.evictions;
}

/* To within a sixteenth. */
static size_t memory_needed(struct bt_trace *trace)
{
	size_t enough = BT_PT_DEFAULT_MEMORY, too_little = BT_PT_MIN_MEMORY;

	for (; evicts(trace, enough); enough *= 2) {
		if (enough >= MAX_MEMORY)
			bt_die("%s: %zu bytes are not enough", trace->path, enough);
		too_little = enough;
	}
	while (enough - too_little > enough / 16) {
		size_t middle = (too_little + enough) / 2;

		*(evicts(trace, middle) ? &too_little : &enough) = middle;
	}
	return enough;
}

/* No more than a decoder has in the module. */
static size_t usual_memory(const struct bt_trace *trace)
{
	if (!trace->nr_buffers)
		return 0;
	return min(bt_pt_memory_for(trace, trace->buffers), BT_PT_DEFAULT_MEMORY);
}

int main(int argc, char **argv)
{
	struct bt_trace trace;
	u64 memory = 0;
	pass_fn *pass;

	if (argc > 2 && !strcmp(argv[1], "-m")) {
		const char *rest = argv[2];

		if (!bt_parse_number(&rest, 10, &memory) || *rest)
			bt_die("-m: '%s' is no number", argv[2]);
		if (memory < BT_PT_MIN_MEMORY)
			bt_die("-m: a decoder needs %lu bytes or more", BT_PT_MIN_MEMORY);
		argc -= 2;
		argv += 2;
	}
	pass = argc == 3 || argc == 4 ? pass_named(argv[1]) : NULL;
	if (!pass && (argc != 3 || strcmp(argv[1], "memory")))
		bt_die("expected [-m BYTES] brtally|libipt|opencsd|memory FOLDER [EDGES_FILE]");
	bt_trace_open(&trace, argv[2], NULL);
	trace.keep_resident = true;
	trace.decoder_memory = memory ?: usual_memory(&trace);

	if (pass)
		printf("%.7f\n", best_time(pass, &trace, argv[3]));
	else
		printf("%zu\n", memory_needed(&trace));
	bt_flush_output();
	bt_trace_close(&trace);
	return BT_EXIT_OK;
}
