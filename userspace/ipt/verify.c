// SPDX-License-Identifier: GPL-2.0
/* Compares the counts in a capture with libipt's reading of its raw trace. */
#include <stdlib.h>
#include <string.h>

#include "capture/stream.h"
#include "lib/counts.h"
#include "lib/parse.h"
#include "lib/program.h"
#include "lib/progress.h"
#include "replay.h"
#include "view/edges.h"
#include "view/function.h"
#include "view/verdict.h"

#define EXIT_DIFFERENT	4
#define MAX_SHOWN	20

struct check {
	struct bt_capture capture;
	struct bt_trace setup;
	struct bt_replay *cpus;
	size_t nr_cpus;
	bool compresses_returns;
	struct bt_tally counts;
	struct bt_outcome outcome;
};

/* Reads every part to its end, so that a damaged capture never passes. */
static void check_parts(const struct bt_capture *capture)
{
	for (unsigned int i = 0; i < capture->parts->nr; i++) {
		struct bt_stream *stream = bt_stream_open(capture->path, &capture->parts->of[i]);

		bt_stream_skip_rest(stream);
		bt_stream_close(stream);
	}
}

/* Returns NULL, or why the raw trace cannot give the kernel's counts. */
static const char *find_obstacle(const struct bt_capture *capture)
{
	struct bt_stream *stream = bt_capture_stream(capture, BT_PART_TRACE);
	const struct brtally_record *record;
	const char *obstacle = NULL;

	if (!stream)
		return "it has no raw trace; 'brtally record' keeps that, in count mode";
	while (!obstacle && (record = bt_stream_next(stream))) {
		const struct brtally_setup *setup = bt_body(record);
		const struct brtally_lost *lost = bt_body(record);

		if (record->type == BRTALLY_LOST && lost->records)
			obstacle = "it lacks some trace; raise --max-trace-mb or --ring-size-kb";
		if (record->type == BRTALLY_SETUP && (setup->flags & BRTALLY_SETUP_SELECTIVE))
			obstacle = "its counts leave out part of the trace, for filter or contexts";
	}
	bt_stream_close(stream);
	return obstacle;
}

static void run_all(struct check *check)
{
	for (size_t cpu = 0; cpu < check->nr_cpus; cpu++)
		bt_replay_run(&check->cpus[cpu], &check->setup, &check->counts, &check->outcome);
}

static void take_setup(struct check *check, const struct brtally_setup *setup)
{
	struct bt_filter *filter = &check->setup.filter;

	run_all(check);
	*filter = (struct bt_filter){ .nr = setup->nr_ranges };
	memcpy(filter->ranges, setup->ranges, filter->nr * sizeof(*filter->ranges));
	check->compresses_returns |= setup->flags & BRTALLY_SETUP_RET_COMPRESSION;
}

static void take_record(struct check *check, const struct brtally_record *record)
{
	switch (record->type) {
	case BRTALLY_SETUP:
		take_setup(check, bt_body(record));
		break;
	case BRTALLY_TRACE:
	case BRTALLY_CODE:
	case BRTALLY_NOTE:
		while (check->nr_cpus <= record->cpu)
			bt_append(&check->cpus, &check->nr_cpus);
		bt_replay_add(&check->cpus[record->cpu], record);
		break;
	case BRTALLY_TRACE_END:
		if (record->cpu < check->nr_cpus)
			bt_replay_run(&check->cpus[record->cpu], &check->setup, &check->counts,
				      &check->outcome);
		break;
	case BRTALLY_CLEAR:
		run_all(check);
		bt_tally_clear(&check->counts);
		check->outcome = (struct bt_outcome){};
		break;
	}
}

static void decode(struct check *check)
{
	struct bt_stream *stream = bt_capture_stream(&check->capture, BT_PART_TRACE);
	char *cpu = bt_capture_value(&check->capture, "caps", "cpu");
	const struct brtally_record *record;

	if (cpu)
		bt_parse_cpu(&check->setup, cpu);
	bt_progress_begin("verifying", bt_part_find(check->capture.parts, BT_PART_TRACE)->size);
	while ((record = bt_stream_next(stream)))
		take_record(check, record);
	run_all(check);
	bt_progress_end();
	for (size_t i = 0; i < check->nr_cpus; i++)
		bt_replay_free(&check->cpus[i]);
	free(check->cpus);
	free(cpu);
	bt_stream_close(stream);
}

struct comparison {
	u64 edges, branches, different;
};

static void compare_edge(struct comparison *result, const struct bt_record *edge, u64 ours,
			 u64 theirs)
{
	result->edges++;
	result->branches += ours;
	if (ours == theirs || result->different++ >= MAX_SHOWN)
		return;
	if (result->different == 1)
		puts("# FROM TO KERNEL LIBIPT");
	printf("%llx %llx %llu %llu\n", edge->from, edge->to, ours, theirs);
}

static struct comparison compare(struct check *check)
{
	struct bt_record *edges, *theirs = check->counts.records;
	size_t nr_ours = bt_capture_edges(&check->capture, &edges);
	size_t nr_theirs = bt_edges_fold(theirs, check->counts.nr);
	struct comparison result = {};

	for (size_t i = 0, j = 0; i < nr_ours || j < nr_theirs;) {
		int order = i == nr_ours ? 1 : j == nr_theirs ? -1 :
			    bt_compare(edges[i].from, theirs[j].from) ?:
			    bt_compare(edges[i].to, theirs[j].to);

		compare_edge(&result, order <= 0 ? &edges[i] : &theirs[j],
			     order <= 0 ? edges[i].count : 0, order >= 0 ? theirs[j].count : 0);
		i += order <= 0;
		j += order >= 0;
	}
	free(edges);
	return result;
}

static int cannot_verify(const struct check *check, const char *reason)
{
	bt_flush_output();
	bt_warn("cannot verify %s: %s", check->capture.path, reason);
	return BT_EXIT_INEXACT;
}

static int blame_libipt(const struct check *check)
{
	const struct bt_outcome *outcome = &check->outcome;
	char *reason = bt_format("libipt fails at %#llx: %s%s", outcome->error_ip, outcome->error,
				 check->compresses_returns ?
				 "; it cannot follow every compressed return" : "");
	int status = cannot_verify(check, reason);

	free(reason);
	return status;
}

static int judge(struct check *check)
{
	bool is_exact = bt_is_exact(check->capture.loss);
	struct comparison result;

	decode(check);
	if (check->outcome.error && is_exact)
		return blame_libipt(check);
	result = compare(check);
	if (!result.edges)
		return cannot_verify(check, "nothing was traced");
	if (!result.different) {
		printf("The kernel and libipt agree on %llu branches in %llu edges%s.\n",
		       result.branches, result.edges, is_exact ? "" : ", but some trace was lost");
		return BT_EXIT_OK;
	}
	if (!is_exact)
		return cannot_verify(check,
				     "the counts are not exact, and decoders differ in what they make of a loss");
	printf("The kernel and libipt differ on %llu of %llu edges.\n", result.different,
	       result.edges);
	return EXIT_DIFFERENT;
}

int bt_ipt_verify(const char *path)
{
	struct check check = {};
	const char *obstacle;
	int status;

	bt_capture_open(&check.capture, path);
	check_parts(&check.capture);
	obstacle = find_obstacle(&check.capture);
	bt_counts_init(&check.counts);
	status = obstacle ? cannot_verify(&check, obstacle) : judge(&check);
	bt_flush_output();
	bt_counts_free(&check.counts);
	bt_capture_close(&check.capture);
	return status;
}
