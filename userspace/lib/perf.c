// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "perf.h"
#include "perf_file.h"
#include "program.h"

enum { AUXTRACE_INTEL_PT = 1, AUXTRACE_CS_ETM = 3 };

/* Offsets in the records. Those of AUXTRACE_INFO count from after its type. */
#define INFO_START		8
#define PT_PMU_TYPE		0
#define PT_SNAPSHOT		64
#define ETM_PMU_TYPE		12
#define ETM_SNAPSHOT		16
#define AUXTRACE_POSITION	8
#define AUXTRACE_TID		28
#define AUXTRACE_CPU		32
#define AUX_POSITION		0
#define AUX_SIZE		8
#define AUX_FLAGS		16

#define AUX_LOST	(PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)

/* A piece of one AUX area, or what the kernel said about the piece that ends at @position. */
struct piece {
	u32 origin;		/* the CPU or the thread that has the area */
	u64 position;		/* in all that went through it */
	struct bt_span data;
	u64 flags;
};

struct loader {
	struct bt_trace *trace;
	struct bt_perf_file perf;
	struct bt_perf_units units;
	struct bt_span info;
	u32 pmu_type;
	u64 sample_type;
	bool is_arm;
	bool per_cpu;
	bool snapshots;		/* perf took copies of a ring that was being overwritten */
	struct piece *pieces, *notes;
	size_t nr_pieces, nr_notes;
};

static bool find_record(const struct loader *loader, u32 type, struct bt_perf_record *record)
{
	struct bt_span records = loader->perf.records;

	while (bt_perf_next(&records, record))
		if (record->type == type)
			return true;
	return false;
}

static void load_info(struct loader *loader)
{
	struct bt_perf_record record;
	struct bt_span info;
	u32 type;

	if (!find_record(loader, BT_PERF_AUXTRACE_INFO, &record))
		bt_die("%s: has no hardware trace; record it with -e intel_pt// or -e cs_etm//",
		       loader->trace->path);
	type = bt_span_u32(record.body, 0);
	if (type != AUXTRACE_INTEL_PT && type != AUXTRACE_CS_ETM)
		bt_die("%s: its hardware trace is neither Intel PT nor CoreSight, but of type %u",
		       loader->trace->path, type);
	info = bt_span_part(record.body, INFO_START, record.body.size - INFO_START);
	loader->is_arm = type == AUXTRACE_CS_ETM;
	loader->snapshots = bt_span_u64(info, loader->is_arm ? ETM_SNAPSHOT : PT_SNAPSHOT);
	loader->info = info;
	loader->pmu_type = bt_span_u32(info, loader->is_arm ? ETM_PMU_TYPE : PT_PMU_TYPE);
	loader->sample_type = bt_perf_sample_type(&loader->perf, loader->pmu_type);
	if (loader->is_arm)
		bt_perf_units_load(&loader->units, &loader->perf, info, loader->sample_type);

	if (find_record(loader, BT_PERF_AUXTRACE, &record))
		loader->per_cpu = bt_span_u32(record.body, AUXTRACE_CPU) != BT_PERF_UNKNOWN;
}

static void take_note(struct loader *loader, const struct bt_perf_record *record)
{
	struct piece *note = bt_append(&loader->notes, &loader->nr_notes);

	note->origin = bt_perf_origin(record, loader->sample_type, loader->per_cpu);
	note->position = bt_span_u64(record->body, AUX_POSITION) +
			 bt_span_u64(record->body, AUX_SIZE);
	note->flags = bt_span_u64(record->body, AUX_FLAGS);
	note->data = record->body;
	loader->trace->loss[BT_LOSS_FULL_BUFFER] += !!(note->flags & AUX_LOST);
}

static void take_record(struct loader *loader, const struct bt_perf_record *record)
{
	switch (record->type) {
	case BT_PERF_AUXTRACE:
		*bt_append(&loader->pieces, &loader->nr_pieces) = (struct piece){
			.origin = bt_span_u32(record->body,
					      loader->per_cpu ? AUXTRACE_CPU : AUXTRACE_TID),
			.position = bt_span_u64(record->body, AUXTRACE_POSITION),
			.data = record->extra,
		};
		break;
	case PERF_RECORD_AUX:
		take_note(loader, record);
		break;
	case PERF_RECORD_TEXT_POKE:
		loader->trace->loss[BT_LOSS_TEXT]++;
		break;
	case BT_PERF_COMPRESSED:
	case BT_PERF_COMPRESSED_2:
		bt_die("%s: is compressed; record it without -z", loader->trace->path);
	}
}

/* Each origin's stay in the order of the file. */
static int by_origin(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->origin != b->origin)
		return a->origin < b->origin ? -1 : 1;
	return (a->data.offset > b->data.offset) - (a->data.offset < b->data.offset);
}

/* Pieces with one origin. */
struct group {
	const struct piece *first, *end;
};

/* Takes those of @origin, and all before them, from @all. */
static struct group take_group(struct group *all, u32 origin)
{
	struct group group;

	while (all->first < all->end && all->first->origin < origin)
		all->first++;
	group.first = all->first;
	while (all->first < all->end && all->first->origin == origin)
		all->first++;
	group.end = all->first;
	return group;
}

static struct group sorted(struct piece *pieces, size_t nr)
{
	if (!nr)
		return (struct group){};
	qsort(pieces, nr, sizeof(*pieces), by_origin);
	return (struct group){ pieces, pieces + nr };
}

/* Cuts the pieces where the kernel lost trace. */
static void add_chunks(struct loader *loader, struct bt_buffer *buffer, struct group pieces,
		       struct group notes)
{
	bool gap = false;

	for (const struct piece *piece = pieces.first; piece < pieces.end; piece++) {
		const u8 *bytes = bt_span_bytes(piece->data);
		bool is_last = piece + 1 == pieces.end;
		u64 to_next = is_last ? piece->data.size : piece[1].position - piece->position;
		/* The file pads a piece to a multiple of eight bytes. */
		u64 size = min_t(u64, piece->data.size, to_next), done = 0;

		for (; notes.first < notes.end; notes.first++) {
			u64 cut = notes.first->position - piece->position;

			if (notes.first->position > piece->position + size)
				break;
			if (!(notes.first->flags & AUX_LOST) || cut < done || cut > size)
				continue;
			bt_buffer_add(buffer, bytes + done, cut - done, gap);
			done = cut;
			gap = true;
		}
		bt_buffer_add(buffer, bytes + done, size - done, gap);
		gap = to_next > size;
		loader->trace->loss[BT_LOSS_FULL_BUFFER] += gap;
	}
}

static enum bt_format format_of(const struct loader *loader, struct group notes)
{
	if (!loader->is_arm)
		return BT_FORMAT_PT;
	for (; notes.first < notes.end; notes.first++)
		if (notes.first->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW)
			return BT_FORMAT_ETM;
	return BT_FORMAT_FRAMES;
}

static void add_buffer(struct loader *loader, struct group pieces, struct group notes)
{
	u32 origin = pieces.first->origin;
	char *name = bt_format("%s%u", loader->per_cpu ? "cpu" : "thread", origin);
	struct bt_buffer *buffer;

	buffer = bt_trace_add_buffer(loader->trace, format_of(loader, notes), name);
	free(name);
	if (loader->is_arm)
		bt_perf_units_apply(&loader->units, buffer,
				    loader->per_cpu ? origin : BT_PERF_UNKNOWN);
	/* Copies may overlap by an unknown amount, so only the last one counts. */
	if (loader->snapshots) {
		pieces.first = pieces.end - 1;
		loader->trace->loss[BT_LOSS_FULL_BUFFER]++;
	}
	add_chunks(loader, buffer, pieces, notes);
}

static void load_buffers(struct loader *loader)
{
	struct bt_span records = loader->perf.records;
	struct bt_perf_record record;
	struct group pieces, notes;

	while (bt_perf_next(&records, &record))
		take_record(loader, &record);
	pieces = sorted(loader->pieces, loader->nr_pieces);
	notes = sorted(loader->notes, loader->nr_notes);
	while (pieces.first < pieces.end) {
		u32 origin = pieces.first->origin;

		add_buffer(loader, take_group(&pieces, origin), take_group(&notes, origin));
	}
}

static void load_kernel(struct bt_trace *trace, const char *folder)
{
	char *kcore = bt_format("%s/kcore_dir/kcore", folder);
	char *kallsyms = bt_format("%s/kcore_dir/kallsyms", folder);

	if (bt_file_exists(kcore))
		bt_elf_load_core(&trace->image, bt_files_map(&trace->files, kcore));
	if (bt_file_exists(kallsyms))
		swap(trace->kallsyms, kallsyms);
	free(kallsyms);
	free(kcore);
}

void bt_perf_load(struct bt_trace *trace, const char *path, bool is_folder, const char *symfs)
{
	struct loader loader = { .trace = trace };
	char *copy = bt_need(strdup(path));

	trace->path = bt_format(is_folder ? "%s/data" : "%s", path);
	bt_perf_file_open(&loader.perf, bt_files_map(&trace->files, trace->path));
	load_info(&loader);
	load_buffers(&loader);
	if (is_folder)
		load_kernel(trace, path);
	bt_perf_load_code(trace, &loader.perf, dirname(copy), symfs, loader.is_arm);
	if (!loader.is_arm)
		bt_perf_pt_load(trace, &loader.perf, loader.info, loader.pmu_type);
	bt_image_seal(&trace->image);

	free(copy);
	free(loader.notes);
	free(loader.pieces);
	free(loader.units.units);
}
