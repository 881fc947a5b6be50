// SPDX-License-Identifier: GPL-2.0
/* The commands behind the guest's ptemu.  They run while all CPUs stand still. */
#include "unit.h"
#include "qemu/cutils.h"

static void clear(void)
{
	for (unsigned int i = 0; i < bt_cpus->len; i++) {
		bt_count_clear(bt_cpu(i));
		bt_capture_clear(bt_cpu(i));
		bt_history_clear(bt_cpu(i));
	}
}

static bool print_untraced(GString *out, Error **errp)
{
	if (!bt_switches.untraced) {
		error_setg(errp, "those edges are counted only after 'ptemu set untraced=1'");
		return false;
	}
	bt_count_print_edges(out, 0, bt_cpus->len, BIT(BT_TABLE_UNTRACED));
	return true;
}

static bool print_instructions(GString *out, Error **errp)
{
	if (!bt_switches.instructions) {
		error_setg(errp, "they are counted only after 'ptemu set instructions=1'");
		return false;
	}
	bt_instructions_print(out);
	return true;
}

/* @line is "history [CPU [LINES]]". */
static bool print_history(const char *line, GString *out, Error **errp)
{
	g_auto(GStrv) words = g_strsplit(line, " ", 3);
	unsigned long long cpu = 0, lines = BT_HISTORY;

	if (words[1] && (parse_uint_full(words[1], &cpu, 10) || cpu >= bt_cpus->len)) {
		error_setg(errp, "no CPU '%s'; choose from 0 to %u", words[1], bt_cpus->len - 1);
		return false;
	}
	if (words[1] && words[2] && parse_uint_full(words[2], &lines, 10)) {
		error_setg(errp, "'%s' is not a number of lines", words[2]);
		return false;
	}
	bt_history_print(out, bt_cpu(cpu), lines);
	return true;
}

bool bt_command(const char *line, GString *out, Error **errp)
{
	const char *settings;
	bool done = true;

	if (!strcmp(line, "clear")) {
		clear();
	} else if (!strcmp(line, "edges")) {
		bt_count_print_edges(out, 0, bt_cpus->len, BT_TABLES_TRACED);
	} else if (!strcmp(line, "edges task")) {
		bt_count_print_edges(out, 0, bt_cpus->len, BIT(BT_TABLE_TASK));
	} else if (!strcmp(line, "edges irq")) {
		bt_count_print_edges(out, 0, bt_cpus->len, BIT(BT_TABLE_IRQ));
	} else if (!strcmp(line, "untraced")) {
		done = print_untraced(out, errp);
	} else if (!strcmp(line, "history") || strstart(line, "history ", NULL)) {
		done = print_history(line, out, errp);
	} else if (!strcmp(line, "instructions")) {
		done = print_instructions(out, errp);
	} else if (!strcmp(line, "stats")) {
		bt_count_print_stats(out);
	} else if (!strcmp(line, "trace")) {
		done = bt_capture_print_trace(out, errp);
	} else if (!strcmp(line, "save")) {
		done = bt_capture_save(out, errp);
	} else if (!strcmp(line, "set")) {
		bt_switches_print(out);
	} else if (strstart(line, "set ", &settings)) {
		done = bt_switches_set(settings, errp);
	} else {
		error_setg(errp, "no command '%s'; 'ptemu help' lists them", line);
		done = false;
	}
	return done;
}
