// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>
#include <stdio.h>

#include "lib/program.h"
#include "quote.h"

/* The length of the character that @c starts, by RFC 3629, or 0. @c is not ASCII. */
static size_t utf8_length(const u8 *c)
{
	size_t length = *c < 0xc2 || *c > 0xf4 ? 0 : 2 + (*c >= 0xe0) + (*c >= 0xf0);
	u8 least = *c == 0xe0 ? 0xa0 : *c == 0xf0 ? 0x90 : 0x80;
	u8 most = *c == 0xed ? 0x9f : *c == 0xf4 ? 0x8f : 0xbf;

	if (c[1] < least || c[1] > most)
		return 0;
	for (size_t i = 2; i < length; i++)
		if (c[i] < 0x80 || c[i] > 0xbf)
			return 0;
	return length;
}

void bt_json_escape(const char *text)
{
	for (const u8 *c = (const u8 *)text; *c;) {
		size_t length = *c < 0x80 ? 1 : utf8_length(c);

		if (!length)
			fputs("\\ufffd", stdout);
		else if (bt_control_length((const char *)c) || *c == '"' || *c == '\\')
			printf("\\u%04x", c[length - 1]);
		else
			fwrite_unlocked(c, 1, length, stdout);
		c += length ?: 1;
	}
}

void bt_json_string(const char *before, const char *text)
{
	fputs(before, stdout);
	putchar('"');
	bt_json_escape(text);
	putchar('"');
}
