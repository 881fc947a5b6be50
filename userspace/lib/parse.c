// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "parse.h"
#include "program.h"

#define BLANKS		" \t\f\v"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

bool bt_parse_number(const char **text, int base, u64 *value)
{
	const char *start = *text;
	char *end;

	/* strtoull() would take blanks and a sign. */
	if (!isxdigit((unsigned char)*start))
		return false;
	errno = 0;
	*value = strtoull(start, &end, strncasecmp(start, "0x", 2) ? base : 16);
	*text = end;
	return end != start && !errno;
}

u64 bt_parse_count(const char *option, const char *text, u64 least)
{
	const char *rest = text;
	u64 count;

	if (!bt_parse_number(&rest, 10, &count) || *rest || count < least)
		bt_die_usage("%s takes a number from %llu up, not '%s'", option, least, text);
	return count;
}

/*
 * Reads a line of at most @most numbers, parted by blanks or by one of @marks.
 * Returns how many, or 0 if the line is anything else.
 */
static unsigned int parse_numbers(const char *line, int base, const char *marks, u64 *values,
				  unsigned int most)
{
	unsigned int nr = 0;

	while (nr < most && bt_parse_number(&line, base, &values[nr++])) {
		line += strspn(line, BLANKS);
		if (!*line)
			return nr;
		if (strchr(marks, *line))
			line += 1 + strspn(line + 1, BLANKS);
	}
	return 0;
}

const char *bt_parse_filter(void *ctx, const char *line)
{
	struct bt_filter *filter = &((struct bt_trace *)ctx)->filter;
	u64 range[2];

	if (parse_numbers(line, 16, ",;-", range, 2) != 2)
		return "expected two 64-bit hex addresses, like 0x401000 0x401fff";
	if (range[0] > range[1])
		return "the range ends before it starts";
	if (filter->nr == BT_PT_MAX_RANGES)
		return "too many ranges: a CPU has at most four";
	filter->ranges[filter->nr].first = range[0];
	filter->ranges[filter->nr++].last = range[1];
	return NULL;
}

const char *bt_parse_cpu(void *ctx, const char *line)
{
	struct bt_trace *trace = ctx;
	u64 id[3] = {};

	if (parse_numbers(line, 10, "/,;-", id, 3) < 2)
		return "expected family/model or family/model/stepping in decimal, like 6/94";
	if (!id[0] || id[0] > 15 + U8_MAX || id[1] > U8_MAX || id[2] > 15)
		return "no CPU has such a family, model or stepping";
	if (trace->cpu.family)
		return "a second CPU: a trace comes from one";
	trace->cpu = (struct bt_cpu){ .family = id[0], .model = id[1], .stepping = id[2] };
	return NULL;
}

const char *bt_parse_lines(void *ctx, char *text, size_t size, bt_line_parser parser,
			   unsigned int *number)
{
	const char *error = NULL;

	*number = 1;
	if (strlen(text) != size)
		return "has NUL bytes; save it as ASCII or UTF-8";
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);

	for (; *text; ++*number) {
		char *line = text + strspn(text, BLANKS);

		text += strcspn(text, "\r\n");
		if (*text)
			text += strncmp(text, "\r\n", 2) ? 1 : 2;
		line[strcspn(line, "#\r\n")] = '\0';
		error = *line ? parser(ctx, line) : NULL;
		if (error)
			break;
	}
	return error;
}

void bt_parse_file(void *ctx, const char *path, size_t limit, bt_line_parser parser)
{
	unsigned int line;
	const char *error;
	size_t size;
	char *text;

	text = bt_file_read(path, limit, &size);
	error = bt_parse_lines(ctx, text, size, parser, &line);
	if (error)
		bt_die("%s:%u: %s", path, line, error);
	free(text);
}
