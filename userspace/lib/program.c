// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

#define ERASE_LINE	"\r\033[K"

const char *bt_subcommand;
static bool has_status;

bool bt_is_terminal(int fd)
{
	return isatty(fd) && strcmp(getenv("TERM") ?: "", "dumb");
}

void bt_status(const char *format, ...)
{
	va_list arguments;
	char line[80];

	/* A job in the background must not write over the prompt. */
	if (!bt_is_terminal(STDERR_FILENO) || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	fprintf(stderr, ERASE_LINE "%s", line);
	has_status = true;
}

void bt_status_erase(void)
{
	if (has_status)
		fputs(ERASE_LINE, stderr);
	has_status = false;
}

/* Terminals also obey U+0080 to U+009F, of which one stands for ESC [. */
size_t bt_control_length(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;

	return c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f ? 2 : !!iscntrl(*c);
}

char *bt_tame(char *text, const char *others)
{
	for (char *c = text; *c; c++)
		memset(c, '?', bt_control_length(c) ?: !!strchr(others, *c));
	return text;
}

void bt_put_tame(const char *text, const char *others)
{
	char *copy = bt_need(strdup(text));

	puts(bt_tame(copy, others));
	free(copy);
}

/* File names must not be able to forge a line or steer the terminal. */
static __printf(1, 0) void complain(const char *format, va_list arguments)
{
	char message[8192];

	vsnprintf(message, sizeof(message), format, arguments);
	bt_status_erase();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, bt_tame(message, ""));
}

void bt_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
}

void bt_die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	exit(BT_EXIT_ERROR);
}

void bt_die_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s%s%s --help'.\n", program_invocation_short_name,
		bt_subcommand ? " " : "", bt_subcommand ?: "");
	exit(BT_EXIT_USAGE);
}

int bt_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option;

	opterr = 0;
	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == ':')
		bt_die_usage("%s needs an argument", argv[optind - 1]);
	if (option != '?')
		return option;
	if (optopt && strncmp(argv[optind - 1], "--", 2))
		bt_die_usage("bad option '-%c'", optopt);
	bt_die_usage("bad option '%s'", argv[optind - 1]);
}

const char *bt_sole_operand(int argc, char **argv, const char *what)
{
	if (optind >= argc)
		bt_die_usage("%s is missing", what);
	if (optind + 1 < argc)
		bt_die_usage("'%s' is one argument too many", argv[optind + 1]);
	return argv[optind];
}

void *bt_need(void *memory)
{
	if (!memory)
		bt_die("out of memory");
	return memory;
}

/* The capacity doubles whenever the length reaches a power of two. */
void *bt_grow(void **array, size_t *nr, size_t size)
{
	if (!(*nr & (*nr - 1)))
		*array = bt_need(reallocarray(*array, *nr * 2 ?: 1, size));
	return memset(*array + (*nr)++ * size, 0, size);
}

size_t bt_append_string(char **strings, size_t *size, const char *string)
{
	size_t offset = *size;

	do {
		*bt_append(strings, size) = *string;
	} while (*string++);
	return offset;
}

static size_t in_whole_pages(size_t size)
{
	return ALIGN(size, size < SZ_1M ? getpagesize() : SZ_2M);
}

void bt_free_pages(void *pages, size_t size)
{
	munmap(pages, in_whole_pages(size));
}

void *bt_alloc_pages(size_t size)
{
	size_t spare = size < SZ_1M ? 0 : SZ_2M, before;
	void *pages;

	size = in_whole_pages(size);
	pages = mmap(NULL, size + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	bt_need(pages == MAP_FAILED ? NULL : pages);
	if (!spare)
		return pages;

	/* Hash tables soon touch every page. Huge ones cost less to fault in, and to reach. */
	before = -(uintptr_t)pages % SZ_2M;
	if (before)
		munmap(pages, before);
	munmap(pages + before + size, spare - before);
	madvise(pages + before, size, MADV_HUGEPAGE);
	return pages + before;
}

char *bt_format(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return bt_need(length < 0 ? NULL : text);
}

void bt_flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		bt_die("cannot write to standard output: %m");
}
