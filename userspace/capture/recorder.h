/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Traces commands into captures. From begin to end the module is ours; if the program
 * dies in between, it is still handed back as it was found. These die and name the cause.
 */
#ifndef BRTALLY_CAPTURE_RECORDER_H
#define BRTALLY_CAPTURE_RECORDER_H

#include "settings.h"

#define BT_DEFAULT_MAX_TRACE_MB	256

struct bt_recorder_options {
	char *values[BT_NR_SETTINGS];	/* for bt_settings; NULL leaves one as it is */
	bool all;			/* every task; else `pid` if given, or else the command */
	bool clear;			/* else earlier results go to the first PATH.before */
	u64 max_trace;			/* bytes of raw trace to keep; 0 for none */

	/* For runs that nobody watches. */
	bool stops_at_bugs;		/* the counts end where the kernel starts a bug report */
	int output;			/* see bt_child_fork(); it may differ from run to run */
	u64 timeout_ms;			/* then tracing ends, and the command is killed; or 0 */
	u64 settle_ms;			/* to trace after the command's end */
	void (*has_paused)(void *ctx);	/* optional: comes before the capture is written */
	void *ctx;
};

struct bt_run {
	int status;		/* the command's, as a shell gives it; 0 without one */
	int signal;		/* that asked us to stop, or 0 */
	char *verdict;		/* the line "# exact: ...", to free() */
	const char *trace;	/* BT_TRACE_*, from drain.h */
	bool has_timed_out;
	bool is_stuck;		/* and SIGKILL did not end it */
};

/*
 * Refuses a module that is tracing. @options must last until the end. Meanwhile the signals
 * that would end the program are blocked; a run passes them on to its command.
 */
void bt_recorder_begin(const struct bt_recorder_options *options);

/* Traces until the command @argv ends, or if *@argv is NULL until a signal comes. */
struct bt_run bt_recorder_run(const char *path, char **argv);

/* Drops the signals that came since the last run stopped, so that the caller can finish. */
void bt_recorder_end(void);

#endif
