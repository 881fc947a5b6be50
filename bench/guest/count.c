// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: count cycle | read FILE | switches [PID_FILE]
 *
 * Prints how many instructions the guest's kernel runs for short operations. Run it in
 * brtally's debugfs folder. Timer interrupts come at random, so the least of several tries counts.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../tests/vm/unit/hostcall.h"

#define CYCLES		10
#define ROUND_TRIPS	2000

static long hostcall(enum bt_hostcall call, long argument, const void *buffer, size_t len)
{
	long result = BT_HOSTCALL_LEAF;

	asm volatile("cpuid" : "+a"(result), "+b"(argument), "+c"(call), "+d"(len)
		     : "S"(buffer) : "memory");
	if (result < 0)
		errx(1, "the emulator refused");
	return result;
}

/* Since the call before. This makes no system call. */
static long lap(void)
{
	static long before;
	char command[] = "instructions", reply[256] = {};
	long handle = hostcall(BT_HOSTCALL_COMMAND, 0, command, strlen(command)), now, since;

	while (hostcall(BT_HOSTCALL_READ, handle, reply, sizeof(reply) - 1))
		;
	if (sscanf(reply, "+kernel %ld", &now) != 1)
		errx(1, "%s", reply);
	since = now - before;
	before = now;
	return since;
}

static void keep_least(long *least)
{
	long count = lap();

	*least = *least ? MIN(*least, count) : count;
}

static void write_file(const char *path, int number)
{
	int fd = open(path, O_WRONLY | O_TRUNC);

	if (fd < 0 || dprintf(fd, "%d\n", number) < 0 || close(fd))
		err(1, "%s", path);
}

static void read_file(const char *path)
{
	static char buffer[1 << 16];
	int fd = open(path, O_RDONLY);
	ssize_t got;

	do
		got = read(fd, buffer, sizeof(buffer));
	while (got > 0);
	if (got || close(fd))
		err(1, "%s", path);
}

/* Prints the counts for clearing, enabling, a system call, disabling and reading. */
static void count_cycle(void)
{
	long least[5] = {};

	for (int i = 0; i < CYCLES; i++) {
		lap();
		write_file("clear", 1);
		keep_least(&least[0]);
		write_file("enable", 1);
		keep_least(&least[1]);
		getppid();
		keep_least(&least[2]);
		write_file("enable", 0);
		keep_least(&least[3]);
		read_file("branches");
		keep_least(&least[4]);
	}
	printf("%ld %ld %ld %ld %ld\n", least[0], least[1], least[2], least[3], least[4]);
}

static void count_read(const char *path)
{
	lap();
	read_file(path);
	printf("%ld\n", lap());
}

/* Two tasks pass a byte to and fro. The PID of one goes to @pid_file, unless that is NULL. */
static void count_switches(const char *pid_file)
{
	int there[2], back[2];
	long least = 0;
	char byte = 0;
	pid_t child;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	if (pid_file)
		write_file(pid_file, child);
	for (int i = 0; i < ROUND_TRIPS; i++) {
		lap();
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			err(1, "passing a byte");
		keep_least(&least);
	}
	close(there[1]);
	wait(NULL);
	printf("%ld\n", least / 2);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "cycle"))
		count_cycle();
	else if (argc == 3 && !strcmp(argv[1], "read"))
		count_read(argv[2]);
	else if ((argc == 2 || argc == 3) && !strcmp(argv[1], "switches"))
		count_switches(argv[2]);
	else
		errx(2, "expected cycle, read FILE or switches [PID_FILE]");
	return 0;
}
