// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this prints `COMMAND OPTION` for all that a program's calls of getopt_long() take. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>

int getopt_long(int argc, char *const *argv, const char *letters, const struct option *options,
		int *index)
{
	typeof(getopt_long) *real = dlsym(RTLD_NEXT, "getopt_long");

	for (const char *letter = letters; *letter; letter++)
		if (isalnum(*letter) && *letter != 'h')
			fprintf(stderr, "%s -%c\n", argv[0], *letter);
	for (const struct option *option = options; option->name; option++)
		fprintf(stderr, "%s --%s\n", argv[0], option->name);
	return real(argc, argv, letters, options, index);
}
