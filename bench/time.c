// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: brtally-time brtally|libipt|opencsd FOLDER [EDGES_FILE]
 *
 * Prints the CPU seconds of a cold pass: from nothing but the trace and its code
 * in memory, through set-up and decoding, to final counts in a table.
 */
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "blocks.h"
#include "lib/counts.h"
#include "lib/pass.h"
#include "lib/program.h"
#include "ranges.h"

/* Short passes are noisy, so take the best of several, each with a new decoder. */
#define MAX_PASSES	5
#define ENOUGH_SECONDS	1.0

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

int main(int argc, char **argv)
{
	double best = 0, total = 0;
	struct bt_trace trace;
	pass_fn *pass;
	int i;

	pass = argc == 3 || argc == 4 ? pass_named(argv[1]) : NULL;
	if (!pass)
		bt_die("expected brtally|libipt|opencsd FOLDER [EDGES_FILE]");
	bt_trace_open(&trace, argv[2], NULL);
	trace.keep_resident = true;

	for (i = 0; i < MAX_PASSES && total < ENOUGH_SECONDS; i++) {
		double seconds = time_pass(pass, &trace, i ? NULL : argv[3]);

		total += seconds;
		if (!i || seconds < best)
			best = seconds;
	}
	printf("%.7f\n", best);
	bt_flush_output();
	bt_trace_close(&trace);
	return BT_EXIT_OK;
}
