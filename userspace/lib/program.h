/* SPDX-License-Identifier: GPL-2.0 */
/* What all our programs share: exit codes, fatal errors and checked output. */
#ifndef BRTALLY_LIB_PROGRAM_H
#define BRTALLY_LIB_PROGRAM_H

#include <getopt.h>
#include <linux/types.h>

enum bt_exit {
	BT_EXIT_OK,
	BT_EXIT_ERROR,		/* bad input, no memory, or output that was not written */
	BT_EXIT_USAGE,
	BT_EXIT_INEXACT,	/* there is a result, but not as good as was asked for */
};

/* Each prints "PROGRAM: message" and exits. @format may use %m. */
__noreturn __printf(1, 2) void bt_die(const char *format, ...);
__noreturn __printf(1, 2) void bt_die_usage(const char *format, ...);

/* The same, but it returns. */
__printf(1, 2) void bt_warn(const char *format, ...);

/* The subcommand that runs, whose help bt_die_usage() points to; or NULL. */
extern const char *bt_subcommand;

/* Whether @fd is a terminal that can do more than print. */
bool bt_is_terminal(int fd);

/* If standard error is one, shows a line there until the next such line or message. */
__printf(1, 2) void bt_status(const char *format, ...);
void bt_status_erase(void);

/* As getopt_long() with a ':' before the @letters, but it dies of a bad option. */
int bt_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The one argument after the options, which the usage text calls @what. */
const char *bt_sole_operand(int argc, char **argv, const char *what);

/* Returns @memory, or dies if an allocator gave NULL. */
void *bt_need(void *memory);

/*
 * Adds an element to the malloc'ed *@array of *@nr, and returns it, zeroed. The array
 * may move. One that is NULL is empty.
 */
#define bt_append(array, nr) ({						\
	__auto_type array_ = (array);					\
									\
	(typeof(*array_))bt_grow((void **)array_, nr, sizeof(**array_));	\
})
void *bt_grow(void **array, size_t *nr, size_t size);

/* Adds @string and its NUL to such an array, and returns its offset. */
size_t bt_append_string(char **strings, size_t *size, const char *string);

/* Zeroed memory that costs nothing until it is touched. */
void *bt_alloc_pages(size_t size);
void bt_free_pages(void *pages, size_t size);

/* Returns a string to free(). */
__printf(1, 2) char *bt_format(const char *format, ...);

/* The bytes of the control character that @text starts with, in UTF-8; or 0. */
size_t bt_control_length(const char *text);

/* Replaces control characters and any of @others, so that @text stays one line or word. */
char *bt_tame(char *text, const char *others);

/* As puts() of a tame copy. */
void bt_put_tame(const char *text, const char *others);

/* Dies unless all that was printed to standard output has been written. */
void bt_flush_output(void);

#endif
