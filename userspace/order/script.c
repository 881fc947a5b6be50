// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "script.h"

/* lld trims each line, takes one that starts with # for a comment, and has no quoting. */
static bool fits_a_line(const char *name)
{
	for (const char *c = name; *c; c++)
		if (iscntrl((unsigned char)*c))
			return false;
	return *name && *name != '#' && *name != ' ' && name[strlen(name) - 1] != ' ';
}

void bt_script_symbols(const struct bt_plan *plan)
{
	size_t left_out = 0;

	for (size_t i = 0; i < plan->nr_entries; i++) {
		if (fits_a_line(plan->entries[i]->name))
			puts(plan->entries[i]->name);
		else
			left_out++;
	}
	if (left_out)
		fprintf(stderr, "# left out, as lld cannot read their names: %zu\n", left_out);
}

/* Quotes have no escapes and do not stop wildcards, so ? stands in for what would be syntax. */
static void show_pattern(const char *prefix, const char *name, size_t length)
{
	printf("\"%s", prefix);
	for (const char *c = name; c < name + length; c++)
		putchar(iscntrl((unsigned char)*c) || strchr("\"*[\\", *c) ? '?' : *c);
	putchar('"');
}

/* The sections that compilers give a function under -ffunction-sections. */
static void show_patterns(const char *name)
{
	static const char *const prefixes[] = {
		".text.", ".text.hot.", ".text.startup.", ".text.exit.",
	};
	const char *cold = strstr(name, ".cold");

	/* GCC's cold part of a function. Clang's is a function of its own, with a number. */
	if (cold && !strcmp(cold, ".cold")) {
		show_pattern(".text.unlikely.", name, cold - name);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (i)
			putchar(' ');
		show_pattern(prefixes[i], name, strlen(name));
	}
}

/* A section is named after one of a function's names, and nothing tells which. */
static void show_sections(const struct bt_plan *plan, const char *indent)
{
	for (size_t i = 0; i < plan->nr_entries; i++) {
		const struct bt_entry *entry = plan->entries[i];

		printf("%s*(", indent);
		show_patterns(entry->name);
		for (size_t j = 0; j < entry->nr_aliases; j++) {
			if (j && !strcmp(entry->aliases[j], entry->aliases[j - 1]))
				continue;
			putchar(' ');
			show_patterns(entry->aliases[j]);
		}
		puts(")");
	}
}

void bt_script_sections(const struct bt_plan *plan)
{
	show_sections(plan, "");
}

void bt_script_ld(const struct bt_plan *plan)
{
	puts("SECTIONS {\n\t.text.ordered : {");
	show_sections(plan, "\t\t");
	puts("\t}\n} INSERT BEFORE .text;");
}
