// SPDX-License-Identifier: GPL-2.0
/* driver HOW FILE...: runs the code in each FILE, in the way that HOW names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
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

static void *map_loop(char *file)
{
	int fd = open(file, O_CREAT | O_WRONLY | O_TRUNC, 0700);

	if (write(fd, code, sizeof(code)) != sizeof(code) || close(fd))
		err(1, "%s", file);
	return mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(file, O_RDONLY), 0);
}

static void by_mremap(char *file)
{
	char *at = map_loop(file), *to = mmap(NULL, PAGE, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	run(at);
	run(mremap(at, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to));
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

		usleep(20000);
		fd = open(poke ? "/proc/self/mem" : file, O_WRONLY);
		if (pwrite(fd, patch, sizeof(patch), poke ? (uintptr_t)at : 0) < 0 || close(fd))
			err(1, "%s", how);
	}
	run(at);
}

static void anonymous(void)
{
	void *at = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);

	run(memcpy(at, code, sizeof(code)));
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
			anonymous();
		else
			rewrite(argv[i], argv[1]);
	}
	return 0;
}
