// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/debugfs.h"
#include "lib/program.h"
#include "settings.h"

const struct bt_setting bt_settings[] = {
	{ "buffer_size_kb", "buffer-size-kb" },
	{ "ring_size_kb", "ring-size-kb" },
	{ "interval_ms", "interval-ms" },
	{ "mode", "mode" },
	{ "window", "window" },
	{ "stop_on", "stop-on", BT_LIST },
	{ "pid", "pid", BT_LIST },
	{ "cpus", "cpus", BT_LIST },
	{ "contexts", "contexts", BT_LIST },
	{ "privilege", "privilege", BT_LIST },
	{ "filter", "filter", BT_LIST },
	{ "options/trace_stop", "trace-stop", BT_LIST },
	{ "options/cr3_filter", "cr3-filter" },
	{ "options/log_lines", "log-lines" },
	{ "options/drop", "drop", BT_SWITCH },
	{ "options/poll", "poll", BT_SWITCH },
	{ "options/halt_counters", "halt-counters", BT_SWITCH },
	{ "options/gated", "gated", BT_SWITCH },
	{ "options/ret_compression", "ret-compression", BT_SWITCH },
	{ "options/tsc", "tsc", BT_SWITCH },
	{ "options/mtc", "mtc", BT_SWITCH },
	{ "options/mtc_period", "mtc-period" },
	{ "options/cyc", "cyc", BT_SWITCH },
	{ "options/cyc_threshold", "cyc-threshold" },
	{ "options/psb_period", "psb-period" },
	{ "options/ptwrite", "ptwrite", BT_SWITCH },
	{ "options/power_events", "power-events", BT_SWITCH },
};

/* The first change of each file, in order. */
static struct change {
	const char *file;
	char *old_value;
} changes[BT_NR_SETTINGS];
static unsigned int nr_changes;

void bt_settings_list_flags(struct option *options, int first)
{
	for (int i = 0; i < BT_NR_SETTINGS; i++)
		options[i] = (struct option){
			bt_settings[i].flag,
			bt_settings[i].type == BT_SWITCH ? optional_argument : required_argument,
			NULL, first + i
		};
}

void bt_settings_take_flag(char **values, size_t index, const char *argument)
{
	const struct bt_setting *setting = &bt_settings[index];
	char *before = values[index];

	/* The module takes a blank line for no write at all, but for a list. */
	if (argument && !argument[strspn(argument, " ,\t\r\n")] && setting->type != BT_LIST)
		bt_die_usage("--%s needs a value", setting->flag);
	if (before && setting->type == BT_LIST)
		values[index] = bt_format("%s\n%s", before, argument);
	else
		values[index] = bt_format("%s", argument ?: "1");
	free(before);
}

const char *bt_settings_value(char *const *values, const char *file)
{
	for (size_t i = 0; i < BT_NR_SETTINGS; i++)
		if (!strcmp(bt_settings[i].file, file))
			return values[i];
	return NULL;
}

/* The words of a setting on one line, without its comments. */
static char *read_value(const char *file)
{
	char *text = bt_debugfs_read(file, NULL), *to = text, *rest, *line;

	for (line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		size_t length = strcspn(line, "#");

		while (length && line[length - 1] == ' ')
			length--;
		if (length && to != text)
			*to++ = ' ';
		to = (char *)memmove(to, line, length) + length;
	}
	*to = '\0';
	return text;
}

static bool try_write(const char *file, const char *value)
{
	char *refusal = bt_debugfs_try_write(file, value);
	bool taken = !refusal;

	free(refusal);
	return taken;
}

/* `stop_on` reads back the triggers in force, and `default` has some only in flight mode. */
static char *read_triggers(void)
{
	char *mode = read_value("mode"), *in_flight = NULL, *chosen, *value;

	if (try_write("mode", "flight"))
		in_flight = read_value("stop_on");
	bt_debugfs_write("mode", "count");
	chosen = read_value("stop_on");
	bt_debugfs_write("mode", mode);
	if (in_flight && !strcmp(in_flight, chosen))
		value = bt_format("%s", chosen);
	else
		value = bt_format("%s default", strcmp(chosen, "none") ? chosen : "");
	free(chosen);
	free(in_flight);
	free(mode);
	return value;
}

static struct change *change_of(const char *file)
{
	for (unsigned int i = 0; i < nr_changes; i++)
		if (!strcmp(changes[i].file, file))
			return &changes[i];
	return NULL;
}

char *bt_setting_try_change(const char *file, const char *value)
{
	char *old_value, *refusal;

	if (change_of(file))
		return bt_debugfs_try_write(file, value);
	old_value = strcmp(file, "stop_on") ? read_value(file) : read_triggers();
	refusal = bt_debugfs_try_write(file, value);
	if (refusal)
		free(old_value);
	else
		changes[nr_changes++] = (struct change){ file, old_value };
	return refusal;
}

void bt_setting_change(const char *file, const char *value)
{
	char *refusal = bt_setting_try_change(file, value);

	if (refusal)
		bt_die("%s", refusal);
}

char *bt_setting_keep(const char *file)
{
	struct change *change = change_of(file);
	char *old_value;

	if (!change)
		return NULL;
	old_value = change->old_value;
	nr_changes--;
	memmove(change, change + 1, (changes + nr_changes - change) * sizeof(*change));
	return old_value;
}

/* The module takes no PID of a task that has ended. Of a list, the others can be put back. */
static void drop_dead_tasks(char *pids)
{
	char *copy = bt_format("%s", pids), *to = pids, *rest;

	for (char *pid = strtok_r(copy, " ", &rest); pid; pid = strtok_r(NULL, " ", &rest))
		if (try_write("pid", pid))
			to += sprintf(to, "%s%s", to == pids ? "" : " ", pid);
	free(copy);
}

void bt_settings_restore(void)
{
	while (nr_changes) {
		const struct change *change = &changes[--nr_changes];
		char *refusal = bt_debugfs_try_write(change->file, change->old_value);

		if (refusal)
			bt_warn("cannot put %s back to '%s': %s", change->file, change->old_value,
				refusal);
		if (refusal && !strcmp(change->file, "pid")) {
			drop_dead_tasks(change->old_value);
			try_write(change->file, change->old_value);
		}
		free(refusal);
		free(change->old_value);
	}
}

void bt_settings_print(FILE *file)
{
	for (size_t i = 0; i < BT_NR_SETTINGS; i++) {
		char *value = read_value(bt_settings[i].file);

		fprintf(file, "%s %s\n", bt_settings[i].file, bt_tame(value, ""));
		free(value);
	}
}
