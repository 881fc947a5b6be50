// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <asm/page.h>

#include "filter_word.h"

#define MOD_MARK	":mod:"
#define FILE_ENDING	".ko"

bool bt_is_glob(const char *name)
{
	return strpbrk(name, "*?[\\");
}

static const char *parse_range(struct range *range, char *text, u8 address_bits)
{
	const char *first = strsep(&text, "-");

	if (kstrtou64(first, 16, &range->start) || kstrtou64(text, 16, &range->end))
		return "is not two hex addresses, FIRST-LAST";
	if (!__is_canonical_address(range->start, address_bits) ||
	    !__is_canonical_address(range->end, address_bits))
		return "has an address that is not canonical";
	return range->start > range->end ? "ends before it starts" : NULL;
}

/* As modprobe does, this takes a module's file name too. */
static const char *parse_module(char *name)
{
	size_t length = strlen(name), ending = strlen(FILE_ENDING);

	if (length >= ending && !strcmp(name + length - ending, FILE_ENDING))
		name[length - ending] = '\0';
	if (!strchr(name, '['))
		strreplace(name, '-', '_');
	return *name && !strpbrk(name, ":/") ? NULL : "needs a module's name after " MOD_MARK;
}

const char *bt_word_parse(struct bt_word *word, char *text, u8 address_bits)
{
	char *mark;

	for (mark = text; *mark; mark++)
		if (!isascii(*mark) || !isgraph(*mark))
			return "has a character that no name has";
	if (mark - text >= KSYM_NAME_LEN)
		return "is longer than any name";

	*word = (struct bt_word){ .exclude = *text == '!' };
	text += word->exclude;
	if (!*text)
		return "needs a name right after it";
	if (*text == '!')
		return "has more than one !";

	mark = strstr(text, MOD_MARK);
	if (mark) {
		char *module = mark + strlen(MOD_MARK);

		*mark = '\0';
		word->name = *text ? text : NULL;
		word->module = module;
		return parse_module(module);
	}
	if (strchr(text, '-') && !bt_is_glob(text))
		return parse_range(&word->range, text, address_bits);
	word->name = text;
	return NULL;
}
