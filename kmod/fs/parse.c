// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "parse.h"

#define FILLER	" \t\r\n,"

char *bt_parse_trim(char *text)
{
	char *end;

	text += strspn(text, FILLER);
	for (end = text + strlen(text); end > text && strchr(FILLER, end[-1]); end--)
		end[-1] = '\0';
	return text;
}

/* The length of the word or comment that @text starts with. */
static size_t item_length(const char *text)
{
	return strcspn(text, *text == '#' ? "\n" : FILLER);
}

char *bt_parse_skip(char *text)
{
	for (text += strspn(text, FILLER); *text == '#'; text += strspn(text, FILLER))
		text += item_length(text);
	return text;
}

char *bt_parse_word(char **rest)
{
	char *word = bt_parse_skip(*rest);

	*rest = word + item_length(word);
	if (**rest)
		*(*rest)++ = '\0';
	return *word ? word : NULL;
}

char *bt_parse_unfinished(char *text)
{
	for (;;) {
		size_t length;

		text += strspn(text, FILLER);
		length = item_length(text);
		if (!text[length])
			return text;
		text += length;
	}
}

/* kstrtobool() reads only the first letter, so it would take "10" and "nonsense". */
int bt_parse_switch(const char *text, bool *value)
{
	static const char *const words[] = {
		"0", "1", "off", "on", "no", "yes", "n", "y", "false", "true", "0x0", "0x1",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*value = i % 2;
			return 0;
		}
	}
	return -EINVAL;
}

int bt_parse_number(const char *text, u64 *value)
{
	return kstrtou64(text, strncasecmp(text, "0x", 2) ? 10 : 16, value);
}
