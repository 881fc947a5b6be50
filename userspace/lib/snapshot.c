// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>

#include "ini.h"
#include "program.h"
#include "snapshot.h"

#define MAX_DEVICES	1024
#define MAX_BUFFERS	1024
#define TRACE_ID_MASK	0x7f

/* For a snapshot that leaves out the register with the version. */
#define ETM_V4_0_IDR1	0x4100f400
#define ETE_1_0_DEVARCH	0x47705a13

/* A DSTREAM probe ends each block with 8 bytes of its own. */
#define PROBE_BLOCK	512
#define PROBE_PAYLOAD	504

struct device {
	struct bt_ini ini;
	const char *name, *type;
};

struct snapshot {
	struct bt_trace *trace;
	const char *folder;
	struct device *devices;
	size_t nr_devices;
	struct bt_ini metadata;
};

static bool begins(const char *text, const char *start)
{
	return !strncasecmp(text, start, strlen(start));
}

static u64 number_or(const struct bt_ini_section *section, const char *key, u64 limit, u64 other)
{
	return bt_ini_get(section, key) ? bt_ini_number(section, key, limit) : other;
}

/* Snapshots often name dumps that did not come with them. */
static void load_dump(struct snapshot *snapshot, const struct bt_ini_section *dump)
{
	struct bt_segment segment = {
		.name = bt_format("%s/%s", snapshot->folder, bt_ini_need(dump, "file")),
		.address = bt_ini_number(dump, "address", U64_MAX),
		.size = number_or(dump, "length", U64_MAX, 0),
		.offset = number_or(dump, "offset", U64_MAX, 0),
		.lack = "not found",
	};

	if (bt_file_exists(segment.name)) {
		segment.file = bt_files_map(&snapshot->trace->files, segment.name);
		segment.size = segment.size ?: segment.file->size;
	}
	bt_image_add(&snapshot->trace->image, segment);
	free(segment.name);
}

static void load_device(struct snapshot *snapshot, const char *file)
{
	struct device *device = bt_append(&snapshot->devices, &snapshot->nr_devices);
	const struct bt_ini_section *about;

	bt_ini_load(&device->ini, snapshot->folder, file);
	about = bt_ini_need_section(&device->ini, "device");
	device->name = bt_ini_need(about, "name");
	device->type = bt_ini_get(about, "type") ?: "";
	for (size_t i = 0; i < device->ini.nr; i++)
		if (begins(device->ini.sections[i].name, "dump"))
			load_dump(snapshot, &device->ini.sections[i]);
}

static const struct device *find_device(const struct snapshot *snapshot, const char *name)
{
	for (size_t i = 0; i < snapshot->nr_devices; i++)
		if (!strcasecmp(snapshot->devices[i].name, name))
			return &snapshot->devices[i];
	return NULL;
}

/* Such cores have types like Cortex-M55 and ARMv8-M. */
static bool traces_m_profile(const struct snapshot *snapshot, const struct device *unit)
{
	const struct bt_ini_section *cores = bt_ini_section(&snapshot->metadata,
							    "core_trace_sources");

	for (size_t i = 0; cores && i < cores->nr; i++) {
		const struct device *core;

		if (strcasecmp(cores->entries[i].value, unit->name))
			continue;
		core = find_device(snapshot, cores->entries[i].key);
		return core && strcasestr(core->type, "-M");
	}
	return false;
}

static struct bt_source source_of(const struct snapshot *snapshot, const struct device *unit)
{
	const struct bt_ini_section *section = bt_ini_need_section(&unit->ini, "regs");
	const struct bt_etm_regs regs = {
		.configr = bt_ini_number(section, "TRCCONFIGR", U32_MAX),
		.idr0 = bt_ini_number(section, "TRCIDR0", U32_MAX),
		.idr1 = number_or(section, "TRCIDR1", U32_MAX, ETM_V4_0_IDR1),
		.idr2 = bt_ini_number(section, "TRCIDR2", U32_MAX),
		.idr8 = number_or(section, "TRCIDR8", U32_MAX, 0),
		.devarch = number_or(section, "TRCDEVARCH", U32_MAX,
				     begins(unit->type, "ETE") ? ETE_1_0_DEVARCH : 0),
		.m_profile = traces_m_profile(snapshot, unit),
	};
	struct bt_source source = {
		.regs = regs,
		.id = number_or(section, "TRCTRACEIDR", U32_MAX, 0) & TRACE_ID_MASK,
	};

	if (bt_etm_unit_init(&source.unit, &regs))
		bt_die("%s: the ID registers are not those of an ETMv4 or an ETE", unit->ini.path);
	return source;
}

static bool lists(const char *list, const char *name)
{
	bool found = false;
	char *item;

	while (!found && (item = bt_ini_next_item(&list))) {
		found = !strcasecmp(item, name);
		free(item);
	}
	return found;
}

static void add_sources(struct snapshot *snapshot, struct bt_buffer *buffer, const char *name)
{
	const struct bt_ini_section *routes = bt_ini_need_section(&snapshot->metadata,
								  "source_buffers");

	if (routes->nr > MAX_DEVICES)
		bt_die("%s: more than %d sources", routes->path, MAX_DEVICES);
	for (size_t i = 0; i < routes->nr; i++) {
		const struct device *unit;
		struct bt_source source;

		if (!lists(routes->entries[i].value, name))
			continue;
		unit = find_device(snapshot, routes->entries[i].key);
		if (!unit)
			continue;
		buffer->has_messages |= begins(unit->type, "STM") || begins(unit->type, "ITM");
		if (!begins(unit->type, "ETM4") && !begins(unit->type, "ETE"))
			continue;
		source = source_of(snapshot, unit);
		if (!bt_buffer_add_source(buffer, &source) && buffer->format != BT_FORMAT_ETM)
			bt_die("%s: another source of %s has the trace ID %#x", unit->ini.path,
			       name, source.id);
	}
}

static void add_file(struct snapshot *snapshot, struct bt_buffer *buffer, const char *name)
{
	char *path = bt_format("%s/%s", snapshot->folder, name);
	const struct bt_file *file = bt_files_map(&snapshot->trace->files, path);

	free(path);
	if (buffer->format != BT_FORMAT_PORT) {
		bt_buffer_add(buffer, file->bytes, file->size, false);
		return;
	}
	for (size_t at = 0; at < file->size; at += PROBE_BLOCK)
		bt_buffer_add(buffer, file->bytes + at,
			      min_t(size_t, PROBE_PAYLOAD, file->size - at), false);
}

static enum bt_format format_of(const struct bt_ini_section *section)
{
	const char *format = bt_ini_need(section, "format");

	if (!strcasecmp(format, "coresight"))
		return BT_FORMAT_FRAMES;
	if (!strcasecmp(format, "dstream_coresight"))
		return BT_FORMAT_PORT;
	if (strcasecmp(format, "source_data"))
		bt_die("%s: [%s] format: '%s' is not coresight, dstream_coresight or source_data",
		       section->path, section->name, format);
	return BT_FORMAT_ETM;
}

/* Returns whether it holds trace that we can decode. */
static bool load_buffer(struct snapshot *snapshot, const struct bt_ini_section *section)
{
	const char *name = bt_ini_need(section, "name"), *files = bt_ini_need(section, "file");
	struct bt_buffer *buffer = bt_trace_add_buffer(snapshot->trace, format_of(section), name);
	char *file;

	add_sources(snapshot, buffer, name);
	while (buffer->nr_sources && (file = bt_ini_next_item(&files))) {
		add_file(snapshot, buffer, file);
		free(file);
	}
	return buffer->nr_sources;
}

static void load_buffers(struct snapshot *snapshot)
{
	const struct bt_ini *metadata = &snapshot->metadata;
	const char *list = bt_ini_need(bt_ini_need_section(metadata, "trace_buffers"), "buffers");
	bool usable = false;
	char *name;

	while ((name = bt_ini_next_item(&list))) {
		if (snapshot->trace->nr_buffers == MAX_BUFFERS)
			bt_die("%s: more than %d buffers", metadata->path, MAX_BUFFERS);
		usable |= load_buffer(snapshot, bt_ini_need_section(metadata, name));
		free(name);
	}
	if (!usable)
		bt_die("%s: no buffer has a source of type ETM4 or ETE", metadata->path);
}

void bt_snapshot_load(struct bt_trace *trace, const char *folder)
{
	struct snapshot snapshot = { .trace = trace, .folder = folder };
	const struct bt_ini_section *list;
	struct bt_ini top;

	trace->path = bt_need(strdup(folder));
	bt_ini_load(&top, folder, "snapshot.ini");
	list = bt_ini_need_section(&top, "device_list");
	if (list->nr > MAX_DEVICES)
		bt_die("%s: more than %d devices", top.path, MAX_DEVICES);
	for (size_t i = 0; i < list->nr; i++)
		load_device(&snapshot, list->entries[i].value);
	bt_image_seal(&trace->image);

	bt_ini_load(&snapshot.metadata, folder,
		    bt_ini_need(bt_ini_need_section(&top, "trace"), "metadata"));
	load_buffers(&snapshot);

	for (size_t i = 0; i < snapshot.nr_devices; i++)
		bt_ini_free(&snapshot.devices[i].ini);
	free(snapshot.devices);
	bt_ini_free(&snapshot.metadata);
	bt_ini_free(&top);
}
