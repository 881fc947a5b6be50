// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debugfs.h"
#include "program.h"

static int try_open(const char *name, int flags)
{
	char *path = bt_format(BT_DEBUGFS "/%s", name);
	int fd = open(path, flags | O_CLOEXEC);

	free(path);
	return fd;
}

int bt_debugfs_open(const char *name, int flags)
{
	int fd = try_open(name, flags);

	if (fd >= 0)
		return fd;
	if (errno == EACCES)
		bt_die(BT_DEBUGFS ": %m; only root can trace");
	if (errno == ENOENT && access(BT_DEBUGFS, F_OK))
		bt_die(BT_DEBUGFS " is missing; mount debugfs and run 'modprobe brtally'");
	bt_die(BT_DEBUGFS "/%s: %m", name);
}

char *bt_read_to_end(int fd, size_t *size)
{
	size_t room = 0, used = 0;
	char *bytes = NULL;
	ssize_t got;

	do {
		if (used + 1 >= room) {
			room = room * 2 ?: BUFSIZ;
			bytes = bt_need(realloc(bytes, room));
		}
		got = TEMP_FAILURE_RETRY(read(fd, bytes + used, room - used - 1));
		if (got < 0) {
			free(bytes);
			return NULL;
		}
		used += got;
	} while (got);
	bytes[used] = '\0';
	if (size)
		*size = used;
	return bytes;
}

char *bt_debugfs_read(const char *name, size_t *size)
{
	int fd = bt_debugfs_open(name, O_RDONLY);
	char *bytes = bt_read_to_end(fd, size);

	if (!bytes)
		bt_die(BT_DEBUGFS "/%s: %m", name);
	close(fd);
	return bytes;
}

static char *read_error_log(void)
{
	int fd = try_open("error_log", O_RDONLY);
	char *log = fd < 0 ? NULL : bt_read_to_end(fd, NULL);

	close(fd);
	return log ?: bt_format("%s", "");
}

/* The last line of @log without its time, if that is news since @before. */
static const char *latest_refusal(char *log, const char *before)
{
	char *line = strrchr(log, '\n');

	if (!line || !strcmp(log, before))
		return NULL;
	*line = '\0';
	line = strstr(strrchr(log, '\n') ?: log, "] ");
	return line ? line + 2 : NULL;
}

/* Why a call on the file @name has just failed. The log read @before until then. */
static char *explain(const char *name, const char *before)
{
	int error = errno;
	char *log = read_error_log(), *refusal;
	const char *reason = latest_refusal(log, before);

	refusal = reason ? bt_format("%s", reason) : bt_format("%s: %s", name, strerror(error));
	free(log);
	return refusal;
}

char *bt_debugfs_try_read(const char *name, char **refusal)
{
	char *before = read_error_log();
	int fd = try_open(name, O_RDONLY);
	char *bytes = fd < 0 ? NULL : bt_read_to_end(fd, NULL);

	*refusal = bytes ? NULL : explain(name, before);
	close(fd);
	free(before);
	return bytes;
}

char *bt_debugfs_try_write(const char *name, const char *value)
{
	char *before = read_error_log(), *line = bt_format("%s\n", value), *refusal = NULL;
	int fd = try_open(name, O_WRONLY | O_TRUNC);

	if (fd < 0 || TEMP_FAILURE_RETRY(write(fd, line, strlen(line))) < 0)
		refusal = explain(name, before);
	close(fd);
	free(line);
	free(before);
	return refusal;
}

void bt_debugfs_write(const char *name, const char *value)
{
	char *refusal = bt_debugfs_try_write(name, value);

	if (refusal)
		bt_die("%s", refusal);
}
