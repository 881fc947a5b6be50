// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/output.h"
#include "lib/program.h"
#include "trials.h"

static char *folder, *run_path;
static bool is_temporary;

/* Results that the recorder rescued from the module keep the folder there. */
static void tidy_up(void)
{
	if (!run_path)
		return;
	bt_output_remove(run_path);
	if (is_temporary)
		rmdir(folder);
	free(run_path);
	free(folder);
	run_path = NULL;
}

static void make_folder(const char *wanted)
{
	is_temporary = !wanted;
	folder = wanted ? bt_format("%s", wanted) :
			  bt_format("%s/brtally-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (wanted ? mkdir(folder, 0700) : !mkdtemp(folder))
		bt_die("cannot create %s: %m%s", folder,
		       errno == EEXIST ? "; name a new folder" : "");
	run_path = bt_format("%s/run", folder);
	atexit(tidy_up);
}

static int open_output(u64 number)
{
	char *path = is_temporary ? bt_format(_PATH_DEVNULL) :
				    bt_format("%s/output-%03llu", folder, number);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		bt_die("cannot create %s: %m", path);
	free(path);
	return fd;
}

static void put_away(const char *outcome, u64 number)
{
	char *path = bt_format("%s/%s-%03llu", folder, outcome, number);

	if (is_temporary)
		bt_output_remove(run_path);
	else if (rename(run_path, path))
		bt_die("cannot create %s: %m", path);
	free(path);
}

static void take_message(void *ctx)
{
	struct bt_trials *trials = ctx;

	trials->message = bt_kernel_log_read(&trials->log);
}

/* Returns a string to free(), or NULL if it passed. */
static char *why_failed(const struct bt_trials *trials, const struct bt_run *run,
			const struct bt_capture *capture)
{
	char *triggers = bt_capture_value(capture, "stats", "triggers");
	bool has_fired = triggers && strcmp(triggers, "0");

	free(triggers);
	if (trials->message)
		return bt_format("%s", trials->message);
	if (has_fired)
		return bt_format("a trigger fired");
	if (run->has_timed_out)
		return bt_format("it timed out");
	return run->status ? bt_format("exit status %d", run->status) : NULL;
}

/* Whether the log has a failure that came after a run that seemed to pass. */
static bool is_late(struct bt_trials *trials, bool has_failed)
{
	char *message = bt_kernel_log_read(&trials->log);
	bool late = message && !has_failed;

	if (late)
		bt_warn("between two runs: %s", message);
	trials->nr_late += late;
	free(message);
	return late;
}

/* Returns whether it failed. */
static bool judge(struct bt_trials *trials, const struct bt_run *run, u64 number)
{
	struct bt_contrast *contrast = &trials->contrast;
	struct bt_capture capture;
	char *failure;

	bt_capture_open(&capture, run_path);
	/* A wrong file is better told of now than after all the runs. */
	if (number == 1)
		bt_lines_close(bt_lines_open(&capture, &trials->files));
	failure = why_failed(trials, run, &capture);
	if (is_late(trials, failure)) {
		put_away("late", number);
	} else {
		put_away(failure ? "failed" : "passed", number);
		bt_contrast_add(contrast, failure ? BT_BAD : BT_GOOD, &capture);
	}
	if (!failure) {
		bt_capture_close(&capture);
		return false;
	}
	bt_warn("run %llu failed: %s", number, failure);
	if (trials->failed.path)
		bt_capture_close(&trials->failed);
	trials->failed = capture;
	free(failure);
	return true;
}

/* Returns whether there can be another. */
static bool run_once(struct bt_trials *trials, u64 number)
{
	struct bt_run run;

	bt_status("run %llu of %llu; %u failed", number, trials->nr_wanted,
		  trials->contrast.nr_runs[BT_BAD]);
	bt_kernel_log_rearm();
	trials->options.output = open_output(number);
	run = bt_recorder_run(run_path, trials->command);
	close(trials->options.output);
	if (run.signal)
		bt_warn("run %llu was interrupted", number);
	else
		is_late(trials, judge(trials, &run, number));
	if (run.is_stuck)
		bt_warn("run %llu cannot be killed, so it is the last", number);
	free(run.verdict);
	free(trials->message);
	return !run.signal && !run.is_stuck;
}

void bt_trials_run(struct bt_trials *trials)
{
	trials->options.has_paused = take_message;
	trials->options.ctx = trials;
	bt_contrast_init(&trials->contrast);
	bt_recorder_begin(&trials->options);
	bt_kernel_log_open(&trials->log);
	make_folder(trials->folder);
	for (u64 number = 1; number <= trials->nr_wanted && run_once(trials, number); number++)
		;
	bt_status_erase();
	tidy_up();
	bt_recorder_end();
}

void bt_trials_free(struct bt_trials *trials)
{
	if (trials->failed.path)
		bt_capture_close(&trials->failed);
	bt_kernel_log_close(&trials->log);
	bt_contrast_free(&trials->contrast);
	bt_lines_options_free(&trials->files);
}
