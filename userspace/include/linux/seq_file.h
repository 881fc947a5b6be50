/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SEQ_FILE_H
#define BRTALLY_LINUX_SEQ_FILE_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/*
 * As in the kernel, errors stick to the file, and its owner looks for them last.
 * Without a @file, the text goes to @buf, and @count is @size once that overflows.
 */
struct seq_file {
	FILE *file;
	char *buf;
	size_t size, count;
};

static inline __printf(2, 3) void seq_printf(struct seq_file *m, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (m->file) {
		vfprintf(m->file, format, args);
	} else {
		m->count += vsnprintf(m->buf + m->count, m->size - m->count, format, args);
		if (m->count > m->size)
			m->count = m->size;
	}
	va_end(args);
}

/* Only to a @file. */
static inline void seq_write(struct seq_file *m, const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, m->file);
}

static inline bool seq_has_overflowed(const struct seq_file *m)
{
	return !m->file && m->count == m->size;
}

#define seq_puts(m, text)	seq_printf(m, "%s", text)
#define seq_putc(m, c)		seq_printf(m, "%c", c)

/* Only as with ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND. */
static inline void seq_escape_str(struct seq_file *m, const char *text, unsigned int flags,
				  const char *others)
{
	for (const u8 *c = (const u8 *)text; *c; c++)
		seq_printf(m, *c < ' ' || *c > '~' || strchr(others, *c) ? "\\%03o" : "%c", *c);
}

#endif
