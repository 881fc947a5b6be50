// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "child.h"
#include "drain.h"
#include "lib/debugfs.h"
#include "lib/program.h"
#include "lib/progress.h"
#include "lib/signals.h"
#include "output.h"
#include "recorder.h"
#include "save.h"

/* Raw trace comes in bursts, faster than it can be compressed. A small machine refuses. */
#define TRACE_RING_KB	"65536"
#define KILL_MS		5000

static struct {
	const struct bt_recorder_options *options;	/* NULL unless the module is ours */
	int lock, signals;
	sigset_t old_mask;
	bool is_set_up, is_flight;
	/* Whose results the module holds. */
	enum { THE_USERS, OURS, UNSAVED } results;
} recorder;

static const char *wanted(const char *file)
{
	return bt_settings_value(recorder.options->values, file);
}

static long read_number(const char *file)
{
	char *text = bt_debugfs_read(file, NULL);
	long number = atol(text);

	free(text);
	return number;
}

/* The old values of these would free the trace buffers, or hide some of the results. */
static void leave_results(void)
{
	static const char *const files[] = { "mode", "buffer_size_kb", "window", "filter" };

	bt_warn("the module still has the results; 'brtally save DIR' keeps them");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char *old_value = bt_setting_keep(files[i]);

		if (old_value)
			bt_warn("for their sake, %s is not put back to '%s'", files[i], old_value);
		free(old_value);
	}
}

static void hand_back(void)
{
	if (!recorder.options)
		return;
	recorder.options = NULL;
	free(bt_debugfs_try_write("enable", "0"));
	if (recorder.results == OURS)
		free(bt_debugfs_try_write("clear", ""));
	if (recorder.results == UNSAVED)
		leave_results();
	bt_settings_restore();
	close(recorder.lock);
}

static void block_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (int number = 1; number < NSIG; number++)
		if (bt_signal_is_fatal(number) && number != SIGPIPE && number != SIGXFSZ)
			sigaddset(&set, number);
	/* If it is ignored, children leave no status. */
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&set, SIGCHLD);
	recorder.signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (recorder.signals < 0)
		bt_die("cannot watch for signals: %m");
	/* The writes that raise these fail too. */
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, &recorder.old_mask);
}

void bt_recorder_begin(const struct bt_recorder_options *options)
{
	recorder.lock = bt_debugfs_open("enable", O_RDONLY);
	if (flock(recorder.lock, LOCK_EX | LOCK_NB))
		bt_die("another brtally is recording");
	if (bt_module_is_tracing())
		bt_die("the module is tracing already; write 0 to " BT_DEBUGFS "/enable first");
	block_signals();
	recorder.options = options;
	recorder.results = THE_USERS;
	recorder.is_set_up = false;
	atexit(hand_back);
}

void bt_recorder_end(void)
{
	struct signalfd_siginfo info;

	hand_back();
	while (read(recorder.signals, &info, sizeof(info)) > 0)
		;
	close(recorder.signals);
	sigprocmask(SIG_SETMASK, &recorder.old_mask, NULL);
}

static void rescue_to(const char *path, const char *suffix)
{
	char *rescue = bt_output_name(path, suffix);

	free(bt_save_capture(rescue));
	bt_warn("the module held earlier results; they are now in %s", rescue);
	free(rescue);
}

/* This precedes any change of mode, which frees the buffers but leaves their statistics. */
static void clear_module(void)
{
	bt_debugfs_write("clear", "");
	recorder.results = OURS;
}

/* Flight mode hides the counts. The kept windows and the present one hide each other. */
static void rescue_results(const char *path)
{
	if (recorder.results != THE_USERS || recorder.options->clear || !bt_module_has_results())
		return;
	bt_setting_change("window", "all");
	rescue_to(path, ".before");
	if (bt_module_is_in_flight() && bt_module_has_kept_windows()) {
		bt_setting_change("window", "present");
		rescue_to(path, ".before-present");
	}
	if (bt_module_is_in_flight() && bt_module_has_counts()) {
		bt_setting_change("mode", "count");
		recorder.results = UNSAVED;
		rescue_to(path, ".before-counts");
	}
	bt_settings_restore();
	clear_module();
}

/* In flight mode `default` is each kind of report that this kernel has. */
static void stop_at_bugs(void)
{
	char *triggers;

	bt_setting_change("stop_on", "default");
	bt_setting_change("mode", "flight");
	triggers = bt_debugfs_read("stop_on", NULL);
	bt_setting_change("stop_on", triggers);
	bt_setting_change("mode", "count");
	free(triggers);
}

static void set_up(void)
{
	const struct bt_recorder_options *options = recorder.options;

	if (options->stops_at_bugs && !wanted("stop_on"))
		stop_at_bugs();
	for (size_t i = 0; i < BT_NR_SETTINGS; i++)
		if (options->values[i])
			bt_setting_change(bt_settings[i].file, options->values[i]);
	if (options->all)
		bt_setting_change("pid", "all");
	if (options->max_trace && !wanted("ring_size_kb") &&
	    read_number("ring_size_kb") < atol(TRACE_RING_KB))
		free(bt_setting_try_change("ring_size_kb", TRACE_RING_KB));
	recorder.is_flight = bt_module_is_in_flight();
	if (recorder.is_flight && !wanted("window"))
		bt_setting_change("window", "all");
	recorder.is_set_up = true;
}

static void follow(pid_t pid)
{
	char *text = bt_format("%d", pid);

	bt_setting_change("pid", text);
	free(text);
}

static void send_signal(pid_t pid, int number)
{
	kill(recorder.options->output ? -pid : pid, number);
}

/* The first signal is the command's to heed, and the second kills it. */
static void pass_on(const struct signalfd_siginfo *info, pid_t pid, bool is_first)
{
	bool from_terminal = (info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT) &&
			     info->ssi_code == SI_KERNEL && getpgid(pid) == getpgrp();

	if (!is_first)
		send_signal(pid, SIGKILL);
	else if (!from_terminal)
		send_signal(pid, info->ssi_signo);
}

/* Returns whether the run is over. */
static bool take_signals(struct bt_child *child, struct bt_run *run)
{
	struct signalfd_siginfo info;

	while (read(recorder.signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		if (child->pid)
			pass_on(&info, child->pid, !run->signal);
		run->signal = info.ssi_signo;
	}
	return child->pid ? bt_child_has_ended(child, &run->status) : run->signal;
}

/* @drain may be NULL. Returns false after @limit_ms, unless that is 0. */
static bool wait_for_end(struct bt_child *child, struct bt_drain *drain, struct bt_run *run,
			 u64 limit_ms)
{
	u64 end = bt_now_ms() + limit_ms;
	struct pollfd files[] = {
		{ .fd = recorder.signals, .events = POLLIN },
		{ .fd = drain ? drain->ring.fd : -1, .events = POLLIN },
	};

	do {
		bool has_more = drain && bt_drain_step(drain);
		int left = limit_ms ? clamp((s64)(end - bt_now_ms()), 0, INT32_MAX) : -1;

		if (poll(files, ARRAY_SIZE(files), has_more ? 0 : left) < 0 && errno != EINTR)
			bt_die("cannot poll: %m");
		if (!left && !files[0].revents)
			return false;
	} while (!files[0].revents || !take_signals(child, run));
	return true;
}

/* A command is killed only after the pause, so that the counts end with its hang. */
static void trace_to_end(struct bt_child *child, struct bt_drain *drain, struct bt_run *run)
{
	const struct bt_recorder_options *options = recorder.options;

	run->has_timed_out = !wait_for_end(child, drain, run, options->timeout_ms);
	if (options->settle_ms && !run->has_timed_out && !run->signal)
		wait_for_end(&(struct bt_child){}, drain, run, options->settle_ms);
	bt_debugfs_write("enable", "0");
	if (options->has_paused)
		options->has_paused(options->ctx);
	if (run->has_timed_out) {
		send_signal(child->pid, SIGKILL);
		run->is_stuck = !wait_for_end(child, NULL, run, KILL_MS);
	}
}

/* As a shell would take it, but for control characters. */
static void print_word(FILE *info, const char *word)
{
	char *tame = bt_tame(bt_format("%s", word), "");
	bool quoted = !*word || strpbrk(tame, " '\"\\$`*?[]{}()<>|&;#~!");

	fputs(quoted ? " '" : " ", info);
	for (const char *c = tame; *c; c++)
		fprintf(info, *c == '\'' ? "'\\''" : "%c", *c);
	fputs(quoted ? "'" : "", info);
	free(tame);
}

static void save_info(struct bt_child *child, char **argv, const struct bt_run *run)
{
	FILE *info = bt_save_info();

	if (*argv) {
		fputs("command", info);
		for (; *argv; argv++)
			print_word(info, *argv);
		fprintf(info, "\nprogram %s\nstatus %d\n", bt_tame(child->program, ""),
			run->status);
	}
	fprintf(info, "trace %s\n", run->trace);
	bt_output_close(info);
}

struct bt_run bt_recorder_run(const char *path, char **argv)
{
	struct bt_run run = { .trace = BT_TRACE_NONE };
	struct bt_child child = {};
	struct bt_drain drain;

	bt_output_check(path);
	if (*argv)
		bt_child_fork(&child, argv, &recorder.old_mask, recorder.options->output);
	rescue_results(path);
	bt_output_begin(path);
	clear_module();
	if (!recorder.is_set_up)
		set_up();
	if (*argv && !recorder.options->all && !wanted("pid"))
		follow(child.pid);
	if (!recorder.is_flight)
		bt_drain_open(&drain, recorder.options->max_trace);

	bt_debugfs_write("enable", "1");
	if (*argv)
		bt_child_start(&child);
	recorder.results = UNSAVED;
	trace_to_end(&child, recorder.is_flight ? NULL : &drain, &run);
	/* The counts of a command that could not be run are not worth keeping. */
	recorder.results = OURS;
	if (*argv)
		bt_child_check(&child);
	recorder.results = UNSAVED;

	if (!recorder.is_flight)
		run.trace = bt_drain_close(&drain);
	run.verdict = bt_save_module();
	save_info(&child, argv, &run);
	bt_output_commit();
	recorder.results = OURS;
	free(child.program);
	return run;
}
