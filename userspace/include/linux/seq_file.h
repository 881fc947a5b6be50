/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SEQ_FILE_H
#define BRTALLY_LINUX_SEQ_FILE_H

#include <linux/types.h>
#include <stdio.h>
#include <string.h>

/* As in the kernel, errors stick to the file, and its owner looks for them last. */
struct seq_file {
	FILE *file;
};

#define seq_printf(m, ...)	((void)fprintf((m)->file, __VA_ARGS__))
#define seq_puts(m, text)	((void)fputs(text, (m)->file))
#define seq_putc(m, c)		((void)putc(c, (m)->file))

/* Only as with ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND. */
static inline void seq_escape_str(struct seq_file *m, const char *text, unsigned int flags,
				  const char *others)
{
	for (const u8 *c = (const u8 *)text; *c; c++)
		seq_printf(m, *c < ' ' || *c > '~' || strchr(others, *c) ? "\\%03o" : "%c", *c);
}

#endif
