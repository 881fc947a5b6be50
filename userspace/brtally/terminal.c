// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/string.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/program.h"
#include "lib/signals.h"
#include "terminal.h"

#define ALARM		"\033[1;31m"
#define COMMENT		"\033[36m"
#define REMARK		"\033[32m"
#define PLAIN		"\033[m"

#define DEFAULT_PAGER	"if command -v less >/dev/null; then less; else cat; fi"
/* Ctrl-C is the pager's to handle. If it cannot be run, the output is shown all the same. */
#define PAGER_SCRIPT	"trap : INT QUIT; eval \"$1\"; case $? in 126 | 127) exec cat; esac"

static struct {
	FILE *file;		/* the real standard output */
	bool has_colour;
	const char *pager;	/* until it starts */
	pid_t pager_pid;
	char *line;
	size_t length;
} terminal;

/* This is safe in a signal handler. */
static void wait_for_pager(void)
{
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	waitpid(terminal.pager_pid, NULL, 0);
}

static void end_by_signal(int number)
{
	wait_for_pager();
	signal(number, SIG_DFL);
	raise(number);
}

static void start_pager(const char *pager)
{
	const char *const argv[] = { "sh", "-c", PAGER_SCRIPT, "brtally", pager, NULL };
	posix_spawn_file_actions_t actions;
	int channel[2];

	if (pipe2(channel, O_CLOEXEC))
		return;
	/* Leave if it fits the screen, pass colours, and keep the screen. */
	setenv("LESS", "FRX", false);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, channel[0], STDIN_FILENO);
	if (posix_spawn(&terminal.pager_pid, "/bin/sh", &actions, NULL, (char **)argv, environ)) {
		terminal.pager_pid = 0;
	} else {
		dup2(channel[1], STDOUT_FILENO);
		if (isatty(STDERR_FILENO))
			dup2(channel[1], STDERR_FILENO);
		for (int number = 1; number < NSIG; number++)
			if (bt_signal_is_fatal(number))
				signal(number, end_by_signal);
	}
	posix_spawn_file_actions_destroy(&actions);
	close(channel[0]);
	close(channel[1]);
}

static void show_line(const char *line)
{
	const char *comment = *line == '#' ? line : strstr(line, "  # ");
	const char *colour = str_has_prefix(line, "# exact: no") ? ALARM :
			     comment == line ? COMMENT : REMARK;

	if (comment && terminal.has_colour)
		fprintf(terminal.file, "%.*s%s%s" PLAIN "\n", (int)(comment - line), line, colour,
			comment);
	else
		fprintf(terminal.file, "%s\n", line);
}

static ssize_t take_output(void *unused, const char *bytes, size_t size)
{
	if (terminal.pager)
		start_pager(terminal.pager);
	terminal.pager = NULL;
	for (size_t i = 0; i < size; i++) {
		*bt_append(&terminal.line, &terminal.length) = bytes[i] == '\n' ? '\0' : bytes[i];
		if (bytes[i] == '\n') {
			show_line(terminal.line);
			terminal.length = 0;
		}
	}
	return fflush(terminal.file) || ferror(terminal.file) ? 0 : size;
}

static void end(void)
{
	fflush(stdout);
	if (terminal.length)
		fwrite(terminal.line, 1, terminal.length, terminal.file);
	fflush(terminal.file);
	if (terminal.pager_pid)
		wait_for_pager();
}

static const char *choose_pager(void)
{
	const char *pager = getenv("BRTALLY_PAGER") ?: getenv("PAGER") ?: DEFAULT_PAGER;

	return pager[strspn(pager, " \t")] && strcmp(pager, "cat") ? pager : NULL;
}

void bt_terminal_begin(enum bt_when colour, bool may_page)
{
	bool is_terminal = bt_is_terminal(STDOUT_FILENO);

	terminal.has_colour = colour == BT_ALWAYS ||
			      (colour == BT_ON_TERMINAL && is_terminal &&
			       !*(getenv("NO_COLOR") ?: ""));
	terminal.pager = may_page && is_terminal ? choose_pager() : NULL;
	if (!terminal.has_colour && !terminal.pager)
		return;
	terminal.file = stdout;
	stdout = bt_need(fopencookie(NULL, "w", (cookie_io_functions_t){ .write = take_output }));
	setlinebuf(stdout);
	atexit(end);
}
