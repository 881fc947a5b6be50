// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "folder.h"
#include "parse.h"
#include "program.h"

#define MAX_SETTINGS_SIZE	(64 << 10)

static void load_code(struct bt_trace *trace, const char *path, const char *name)
{
	const char *rest = name + strlen("code-");
	u64 address;

	if (!bt_parse_number(&rest, 16, &address) || strcasecmp(rest, ".bin"))
		bt_die("%s: expected a name like code-401000.bin, with a 64-bit hex address", path);
	bt_image_load(&trace->image, path, address);
}

/* Names count in any case, lest a setting be passed over in silence. */
static void load_entry(struct bt_trace *trace, const char *folder, const char *name)
{
	char *path = bt_format("%s/%s", folder, name);

	if (!fnmatch("code-*.bin", name, FNM_CASEFOLD))
		load_code(trace, path, name);
	else if (!strcasecmp(name, "filter"))
		bt_parse_file(trace, path, MAX_SETTINGS_SIZE, bt_parse_filter);
	else if (!strcasecmp(name, "cpu"))
		bt_parse_file(trace, path, MAX_SETTINGS_SIZE, bt_parse_cpu);
	free(path);
}

void bt_folder_load(struct bt_trace *trace, const char *folder)
{
	DIR *directory = opendir(folder);
	const struct dirent *entry;
	const struct bt_file *file;

	if (!directory && errno == ENOTDIR)
		bt_die("%s: not a trace folder; name the folder that holds trace.pt", folder);
	if (!directory)
		bt_die("%s: %m", folder);
	trace->path = bt_format("%s/trace.pt", folder);
	file = bt_files_map(&trace->files, trace->path);
	bt_buffer_add(bt_trace_add_buffer(trace, BT_FORMAT_PT, ""), file->bytes, file->size, false);

	for (errno = 0; (entry = readdir(directory)); errno = 0)
		load_entry(trace, folder, entry->d_name);
	if (errno)
		bt_die("%s: %m", folder);
	closedir(directory);
	bt_image_refuse_overlaps(&trace->image);
	bt_image_seal(&trace->image);
}
