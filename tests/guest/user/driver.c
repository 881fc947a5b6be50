// SPDX-License-Identifier: GPL-2.0
/* driver HOW FILE...: runs the code in each FILE, in the way that HOW names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE	4096

/* mov $50, %ecx; 1: dec %ecx; jnz 1b; ret */
static const unsigned char code[] = { 0xb9, 50, 0, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };

/* The same with a NOP: it gives the same packets, so only a look at the code can tell. */
static const unsigned char patch[] = { 0xb9, 50, 0, 0, 0, 0x90, 0xff, 0xc9, 0x75, 0xfb, 0xc3 };

static void run(void *at)
{
	((void (*)(void))at)();
}

static void by_exec(char *file)
{
	int status;

	if (!fork()) {
		execl(file, file, "none", NULL);
		err(1, "%s", file);
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", file);
}

static void by_dlopen(char *file)
{
	void *plugin = dlopen(file, RTLD_NOW);

	if (!plugin)
		errx(1, "%s", dlerror());
	printf("%p\n", dlsym(plugin, "loop"));
	run(dlsym(plugin, "loop"));
	dlclose(plugin);
}

/* Maps the first page of a new file that has @bytes at @offset. */
static void *map_at(void *at, char *file, const void *bytes, ssize_t size, off_t offset)
{
	int fd = open(file, O_CREAT | O_WRONLY | O_TRUNC, 0700);

	if (pwrite(fd, bytes, size, offset) != size || close(fd))
		err(1, "%s", file);
	return mmap(at, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | (at ? MAP_FIXED : 0),
		    open(file, O_RDONLY), 0);
}

static void *map_loop(char *file)
{
	return map_at(NULL, file, code, sizeof(code), 0);
}

static void by_mremap(char *file)
{
	char *at = map_loop(file), *to = mmap(NULL, PAGE, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	run(at);
	run(mremap(at, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to));
}

/* The second page of @file comes to lie where another file was. */
static void by_growth(char *file)
{
	char *at = mmap(NULL, 2 * PAGE, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	run(map_at(at + PAGE, "other", code, sizeof(code), 0));
	munmap(at + PAGE, PAGE);
	if (mremap(map_at(at, file, patch, sizeof(patch), PAGE), PAGE, 2 * PAGE, 0) != at)
		err(1, "mremap");
	run(at + PAGE);
}

/* Another file takes the middle one of three pages. */
static void by_splitting(char *file)
{
	char *at = mremap(map_at(NULL, file, code, sizeof(code), 2 * PAGE), PAGE, 3 * PAGE,
			  MREMAP_MAYMOVE);

	run(map_at(at + PAGE, "other", patch, sizeof(patch), 0));
	run(at + 2 * PAGE);
}

static void rewrite(char *file, const char *how)
{
	char *at = map_loop(file);
	int fd;

	run(at);
	if (!strcmp(how, "mprotect")) {
		mprotect(at, PAGE, PROT_READ | PROT_WRITE);
		memcpy(at, patch, sizeof(patch));
		mprotect(at, PAGE, PROT_READ | PROT_EXEC);
	} else {
		int poke = !strcmp(how, "poke");

		if (strcmp(how, "write-at-once"))
			usleep(20000);
		fd = open(poke ? "/proc/self/mem" : file, O_WRONLY);
		if (pwrite(fd, patch, sizeof(patch), poke ? (uintptr_t)at : 0) < 0 || close(fd))
			err(1, "%s", how);
	}
	run(at);
}

/* As `cp -p` does, between two builds that have the same time. */
static void in_place(char *file, int links)
{
	static const struct timespec long_ago[2] = { { 1 }, { 1 } };
	char *at = map_loop(file), file_link[256];
	int fd;

	snprintf(file_link, sizeof(file_link), "%s.link", file);
	for (int i = 0; i < 2; i++) {
		if (i && links && link(file, file_link))
			err(1, "%s", file_link);
		fd = open(file, O_WRONLY);
		if ((i && write(fd, patch, sizeof(patch)) < 0) || futimens(fd, long_ago) ||
		    close(fd))
			err(1, "%s", file);
		usleep(20000);
		run(mmap(at, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
			 open(file, O_RDONLY), 0));
	}
}

static void remove_while_mapped(char *file)
{
	char *at;

	map_loop(file);
	usleep(20000);
	at = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(file, O_RDONLY), 0);
	if (unlink(file))
		err(1, "%s", file);
	run(at);
}

static void map_and_close(char *file)
{
	int fd = open(file, O_CREAT | O_RDWR, 0700);

	if (flock(fd, LOCK_EX) ||
	    munmap(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0), PAGE) ||
	    close(fd) || flock(open(file, O_RDONLY), LOCK_EX | LOCK_NB))
		err(1, "%s", file);
	puts("unlocked");
}

/* A file then takes its place. */
static void anonymous(char *file)
{
	void *at = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);

	run(memcpy(at, code, sizeof(code)));
	map_at(at, file, patch, sizeof(patch), 0);
}

int main(int argc, char **argv)
{
	struct timespec now;

	/* This runs in the vDSO. */
	clock_gettime(CLOCK_MONOTONIC, &now);
	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[1], "exec"))
			by_exec(argv[i]);
		else if (!strcmp(argv[1], "dlopen"))
			by_dlopen(argv[i]);
		else if (!strcmp(argv[1], "mremap"))
			by_mremap(argv[i]);
		else if (!strcmp(argv[1], "anonymous"))
			anonymous(argv[i]);
		else if (!strcmp(argv[1], "split"))
			by_splitting(argv[i]);
		else if (!strcmp(argv[1], "grow"))
			by_growth(argv[i]);
		else if (!strcmp(argv[1], "in-place"))
			in_place(argv[i], 0);
		else if (!strcmp(argv[1], "linked"))
			in_place(argv[i], 1);
		else if (!strcmp(argv[1], "remove"))
			remove_while_mapped(argv[i]);
		else if (!strcmp(argv[1], "close"))
			map_and_close(argv[i]);
		else
			rewrite(argv[i], argv[1]);
	}
	return 0;
}
