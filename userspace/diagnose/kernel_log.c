// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "kernel_log.h"
#include "lib/program.h"

#define LOG_PATH	"/dev/kmsg"
#define REARM_PATH	"/sys/kernel/debug/clear_warn_once"
#define MAX_RECORD	8192

/* A line of each kind of report. Drivers also start mere advice with "WARNING:". */
#define REPORTS										\
	"^WARNING: (CPU: |[^ ]+:[0-9]+ at |.*\\<(locks?|locking|unlock|deadlock|RCU)\\>)|"	\
	"^(watchdog: )?BUG[: ]|^kernel BUG at |: [0-9a-f]{4} \\[#[0-9]+\\]|^UBSAN: |"		\
	"hard LOCKUP|^(rcu: )?INFO: (task .* blocked|rcu.* stall|trying to register)|"		\
	"^unregister_netdevice: waiting for "

static void compile(regex_t *regex, const char *pattern)
{
	int error = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
	char problem[128];

	if (error) {
		regerror(error, regex, problem, sizeof(problem));
		bt_die_usage("'%s' is no regular expression: %s", pattern, problem);
	}
}

void bt_kernel_log_want(struct bt_kernel_log *log, const char *pattern)
{
	regex_t *regex = bt_need(malloc(sizeof(*regex)));

	compile(regex, pattern);
	*bt_append(&log->wanted, &log->nr_wanted) = regex;
}

void bt_kernel_log_open(struct bt_kernel_log *log)
{
	compile(&log->reports, REPORTS);
	log->fd = open(LOG_PATH, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (log->fd < 0 || lseek(log->fd, 0, SEEK_END) < 0)
		bt_die("cannot read " LOG_PATH ": %m");
}

void bt_kernel_log_close(struct bt_kernel_log *log)
{
	for (size_t i = 0; i < log->nr_wanted; i++) {
		regfree(log->wanted[i]);
		free(log->wanted[i]);
	}
	free(log->wanted);
	regfree(&log->reports);
	close(log->fd);
}

static bool matches(const regex_t *regex, const char *text)
{
	return !regexec(regex, text, 0, NULL, 0);
}

/* A record is "PRIORITY,...;TEXT", and then lines of other data. */
static const char *wanted_text(const struct bt_kernel_log *log, char *record)
{
	bool is_kernels = !LOG_FAC(atoi(record));
	char *text = strchrnul(record, ';');

	text += !!*text;
	*strchrnul(text, '\n') = '\0';
	for (size_t i = 0; i < log->nr_wanted; i++)
		if (matches(log->wanted[i], text))
			return text;
	return is_kernels && matches(&log->reports, text) ? text : NULL;
}

char *bt_kernel_log_read(struct bt_kernel_log *log)
{
	char record[MAX_RECORD + 1], *found = NULL;

	for (;;) {
		ssize_t size = read(log->fd, record, MAX_RECORD);
		const char *text;

		if (size < 0 && errno == EPIPE) {
			log->has_overrun = true;
			continue;
		}
		if (size < 0 && errno != EAGAIN)
			bt_die("cannot read " LOG_PATH ": %m");
		if (size <= 0)
			return found;
		record[size] = '\0';
		text = found ? NULL : wanted_text(log, record);
		if (text)
			found = bt_need(strdup(text));
	}
}

/* A kernel without CONFIG_BUG lacks the file. */
void bt_kernel_log_rearm(void)
{
	int fd = open(REARM_PATH, O_WRONLY | O_CLOEXEC);

	if (fd < 0 ? errno != ENOENT : write(fd, "1", 1) != 1)
		bt_die("cannot write " REARM_PATH ": %m");
	close(fd);
}
