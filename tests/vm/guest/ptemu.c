// SPDX-License-Identifier: GPL-2.0
/* ptemu: the guest's command for the emulated PT unit.  See docs/emulator.md. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../unit/hostcall.h"

static const char usage[] =
	"Usage: ptemu clear               forget all counts and kept trace\n"
	"       ptemu edges [task|irq]    the edges that ran while traced\n"
	"       ptemu history [CPU [N]]   a CPU's last N of those, in order\n"
	"       ptemu untraced            kernel edges that ran between a disable and an enable\n"
	"       ptemu instructions        how many ran, and in which state\n"
	"       ptemu stats               counters, summed over CPUs\n"
	"       ptemu set [KEY=VALUE]...  set switches, or list them\n"
	"       ptemu save DIR            write a trace folder for each CPU\n"
	"       ptemu trace               the bytes of CPU 0's trace\n"
	"       ptemu export              copy /out to the host now\n";

static char chunk[BT_HOSTCALL_MAX / 4];

static long hostcall(enum bt_hostcall call, long argument, const void *buffer, size_t len)
{
	long result = BT_HOSTCALL_LEAF;

	asm volatile("cpuid" : "+a"(result), "+b"(argument), "+c"(call), "+d"(len)
		     : "S"(buffer) : "memory");
	if (result < 0) {
		errno = -result;
		err(1, "the emulator refused");
	}
	return result;
}

static ssize_t read_reply(void *handle, char *buffer, size_t len)
{
	len = len < BT_HOSTCALL_MAX ? len : BT_HOSTCALL_MAX;
	/* The host cannot fault pages in. */
	for (size_t i = 0; i < len; i += 4096)
		buffer[i] = 0;
	if (len)
		buffer[len - 1] = 0;
	return hostcall(BT_HOSTCALL_READ, (long)handle, buffer, len);
}

/* Returns the command's output, or exits with the unit's reason. */
static FILE *command(const char *line)
{
	static char buffer[64 * 1024];
	long handle = hostcall(BT_HOSTCALL_COMMAND, 0, line, strlen(line));
	FILE *reply = fopencookie((void *)handle, "r", (cookie_io_functions_t){ read_reply });

	if (!reply)
		err(1, "fopencookie");
	setvbuf(reply, buffer, _IOFBF, sizeof(buffer));
	if (getc(reply) != BT_REPLY_OK)
		errx(1, "%.*s", (int)fread(chunk, 1, sizeof(chunk), reply), chunk);
	return reply;
}

/* Copies @size bytes, or all if there are fewer. */
static void copy(FILE *from, FILE *to, size_t size, const char *name)
{
	while (size && !feof(from)) {
		size_t len = fread(chunk, 1, size < sizeof(chunk) ? size : sizeof(chunk), from);

		if (fwrite(chunk, 1, len, to) != len)
			err(1, "%s", name);
		size -= len;
	}
	if (fclose(to))
		err(1, "%s", name);
}

static int forward(char **words)
{
	size_t len;
	char *line;
	FILE *joined = open_memstream(&line, &len);

	if (!joined)
		err(1, "open_memstream");
	for (; *words; words++)
		fprintf(joined, words[1] ? "%s " : "%s", *words);
	fclose(joined);
	copy(command(line), stdout, -1, "standard output");
	return 0;
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = 0;
		if (mkdir(path, 0777) && errno != EEXIST)
			err(1, "%s", path);
		*slash = '/';
	}
}

static int save(const char *directory)
{
	char name[64], *path;
	FILE *reply, *file;
	size_t size;

	/* Code files left by an earlier save would be taken for part of this one. */
	if (asprintf(&path, "%s/cpu0", directory) < 0 || !access(path, F_OK))
		errx(1, "%s already holds a trace", directory);
	free(path);

	reply = command("save");
	while (fscanf(reply, "%zu %63s", &size, name) == 2 && getc(reply) == '\n') {
		if (asprintf(&path, "%s/%s", directory, name) < 0)
			err(1, "asprintf");
		make_parents(path);
		file = fopen(path, "w");
		if (!file)
			err(1, "%s", path);
		copy(reply, file, size, path);
		free(path);
	}
	return 0;
}

static int export_file(const char *path, const struct stat *status, int type, struct FTW *unused)
{
	long handle, len;
	int fd;

	if (type != FTW_F || !S_ISREG(status->st_mode))
		return 0;
	fd = open(path, O_RDONLY);
	if (fd < 0)
		err(1, "%s", path);
	handle = hostcall(BT_HOSTCALL_CREATE, 0, path, strlen(path));
	do {
		len = read(fd, chunk, sizeof(chunk));
		if (len < 0)
			err(1, "%s", path);
		hostcall(BT_HOSTCALL_WRITE, handle, chunk, len);
	} while (len);
	return close(fd);
}

static int export(const char *directory)
{
	if (nftw(directory, export_file, 16, FTW_PHYS))
		err(1, "%s", directory);
	return 0;
}

static void print_some(int fd)
{
	ssize_t len = read(fd, chunk, sizeof(chunk));

	if (len > 0)
		hostcall(BT_HOSTCALL_PRINT, 0, chunk, len);
}

/* Runs a program with its output going to the host.  Jobs that outlive it are not waited for. */
static int relay(char **argv)
{
	struct pollfd fds[2] = { { .events = POLLIN }, { .events = POLLIN } };
	int ends[2], status, left;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		setsid();
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		execvp(argv[0], argv);
		err(127, "%s", argv[0]);
	}

	fds[0].fd = ends[0];
	fds[1].fd = syscall(SYS_pidfd_open, child, 0);
	if (fds[1].fd < 0)
		err(1, "pidfd_open");
	while (!fds[1].revents) {
		if (poll(fds, 2, -1) > 0 && fds[0].revents)
			print_some(ends[0]);
	}
	if (!ioctl(ends[0], FIONREAD, &left) && left)
		print_some(ends[0]);
	if (waitpid(child, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";

	if (!strcmp(verb, "help") || !strcmp(verb, "--help") || !strcmp(verb, "-h"))
		return fputs(usage, stdout) < 0;
	if (!strcmp(verb, "save") && argc == 3 && *argv[2])
		return save(argv[2]);
	if (!strcmp(verb, "export") && argc == 2)
		return export("/out");

	/* These two are for init. */
	if (!strcmp(verb, "relay") && argc > 2)
		return relay(argv + 2);
	if (!strcmp(verb, "quit") && argc == 3) {
		export(argv[2]);
		return hostcall(BT_HOSTCALL_QUIT, 0, NULL, 0);
	}

	if (!*verb || !strcmp(verb, "save") || !strcmp(verb, "export")) {
		fputs(usage, stderr);
		return 2;
	}
	return forward(argv + 1);
}
