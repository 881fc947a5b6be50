// SPDX-License-Identifier: GPL-2.0
#include <brtally_snapshot.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "capture.h"
#include "drain.h"
#include "lib/debugfs.h"
#include "lib/program.h"
#include "manifest.h"
#include "objects.h"
#include "output.h"
#include "save.h"
#include "settings.h"

#define READ_SIZE	(64 << 10)

struct copy {
	struct seq_file to;
	void *files;		/* a tree of the paths of user code */
	char *verdict;
};

static int by_name(const void *left, const void *right)
{
	return strcmp(left, right);
}

static void note(struct copy *copy, const struct brtally_record *record)
{
	const struct brtally_head *head = bt_body(record);
	const struct brtally_name *name = bt_body(record);
	const char *text = bt_body(record);

	if (record->type == BRTALLY_SNAP_HEAD && head->version > BRTALLY_SNAPSHOT_VERSION)
		bt_die("the module is newer than this program, which cannot read its snapshot");
	if (record->type == BRTALLY_SNAP_COMMENTS && !copy->verdict)
		copy->verdict = bt_need(strndup(text, strcspn(text, "\n")));
	if (record->type == BRTALLY_SNAP_SYMBOL && (name->flags & BRTALLY_NAME_FILE) &&
	    !tfind(text + name->name_offset, &copy->files, by_name))
		bt_need(tsearch(bt_need(strdup(text + name->name_offset)), &copy->files, by_name));
}

static void read_exactly(FILE *from, void *buf, size_t size)
{
	if (fread(buf, 1, size, from) != size)
		bt_die("cannot read " BT_DEBUGFS "/snapshot: %m");
}

static void copy_records(struct copy *copy)
{
	FILE *from = bt_need(fdopen(bt_debugfs_open("snapshot", O_RDONLY), "r"));
	struct brtally_record head, *record = NULL;
	char buffer[READ_SIZE];

	setvbuf(from, buffer, _IOFBF, sizeof(buffer));
	do {
		read_exactly(from, &head, sizeof(head));
		record = bt_need(realloc(record, head.size));
		*record = head;
		read_exactly(from, record + 1, head.size - sizeof(head));
		note(copy, record);
		seq_write(&copy->to, record, head.size);
	} while (head.type != BRTALLY_SNAP_END);
	free(record);
	fclose(from);
}

static void write_file(const void *node, VISIT visit, void *m)
{
	if (visit == postorder || visit == leaf)
		bt_write_user_file(m, *(char *const *)node);
}

static void copy_text(const char *file)
{
	char *text = bt_debugfs_read(file, NULL);

	bt_output_text(file, text);
	free(text);
}

static bool reads_as(const char *file, const char *expected)
{
	char *text = bt_debugfs_read(file, NULL);
	bool same = !strcmp(text, expected);

	free(text);
	return same;
}

bool bt_module_is_in_flight(void)
{
	return reads_as("mode", "flight\n");
}

bool bt_module_is_tracing(void)
{
	return reads_as("enable", "1\n");
}

char *bt_save_module(void)
{
	struct copy copy = { { bt_output_open(BT_PART_SNAPSHOT) } };
	FILE *settings;

	copy_records(&copy);
	bt_write_running_kernel(&copy.to);
	twalk_r(copy.files, write_file, &copy.to);
	tdestroy(copy.files, free);
	bt_output_close(copy.to.file);

	if (!bt_module_is_in_flight())
		copy_text("working_set");
	copy_text("stats");
	copy_text("caps");
	settings = bt_output_open("settings");
	bt_settings_print(settings);
	bt_output_close(settings);
	return copy.verdict;
}

FILE *bt_save_info_of(const char *release, time_t when)
{
	char date[sizeof("2000-01-01T00:00:00Z")], *tame = bt_tame(bt_format("%s", release), "");
	const struct tm *fields = when ? gmtime(&when) : NULL;
	FILE *info = bt_output_open("info");

	fprintf(info, "release %s\n", tame);
	if (fields && strftime(date, sizeof(date), "%FT%TZ", fields))
		fprintf(info, "date %s\n", date);
	free(tame);
	return info;
}

FILE *bt_save_info(void)
{
	struct utsname system;

	uname(&system);
	return bt_save_info_of(system.release, time(NULL));
}

void bt_save_announce(const char *path, const char *verdict)
{
	verdict += strlen("# ");
	bt_warn("wrote %s; %.*s", path, (int)strcspn(verdict, "\n"), verdict);
}

char *bt_save_capture(const char *path)
{
	char *verdict;
	FILE *info;

	bt_output_begin(path);
	verdict = bt_save_module();
	info = bt_save_info();
	fputs("trace " BT_TRACE_NONE "\n", info);
	bt_output_close(info);
	bt_output_commit();
	return verdict;
}

static bool is_above_zero(const char *key)
{
	char *stats = bt_debugfs_read("stats", NULL), *value = bt_text_value(stats, key);
	bool above = value && strcmp(value, "0");

	free(value);
	free(stats);
	return above;
}

bool bt_module_has_counts(void)
{
	return is_above_zero("records");
}

/* The file lists them in comments. */
bool bt_module_has_kept_windows(void)
{
	char *text = bt_debugfs_read("window", NULL);
	bool has = strchr(text, '#');

	free(text);
	return has;
}

bool bt_module_has_results(void)
{
	return bt_module_has_counts() || is_above_zero("trace_bytes") || is_above_zero("triggers");
}
