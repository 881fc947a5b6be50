// SPDX-License-Identifier: GPL-2.0
/* The mappings of all processes, at any time, make one image. */
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "perf_file.h"
#include "program.h"

/* Offsets in the records. */
#define MMAP_ADDRESS		8
#define MMAP_SIZE		16
#define MMAP_OFFSET		24
#define MMAP_NAME		32
#define MMAP2_BUILD_ID_SIZE	32
#define MMAP2_BUILD_ID		36
#define MMAP2_NAME		64
#define BUILD_ID		4
#define BUILD_ID_SIZE		24
#define BUILD_ID_NAME		28

#define MISC_BUILD_ID_SIZE	BIT(15)

/* What perf recorded of a file. Shorter IDs end with zeros. */
struct identity {
	const char *name;
	u8 build_id[BT_BUILD_ID_SIZE];
	size_t id_size;		/* 0 if it is not known */
};

struct program {
	struct identity identity;
	const struct bt_file *file;	/* NULL if none fits */
	const char *lack;
};

struct finder {
	struct bt_trace *trace;
	const char *beside, *symfs;
	bool is_arm;
	bool has_kernel;
	void *identities;	/* trees: by name, */
	void *programs;		/* and by name and build ID */
};

static int by_name(const void *left, const void *right)
{
	const struct identity *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int by_identity(const void *left, const void *right)
{
	const struct identity *a = left, *b = right;

	return by_name(a, b) ?: memcmp(a->build_id, b->build_id, sizeof(a->build_id));
}

static void set_build_id(struct identity *identity, struct bt_span body, u64 offset, u8 size)
{
	identity->id_size = min_t(size_t, size, BT_BUILD_ID_SIZE);
	memcpy(identity->build_id, bt_span_bytes(bt_span_part(body, offset, identity->id_size)),
	       identity->id_size);
}

static void take_build_id(struct finder *finder, const struct bt_perf_record *record)
{
	struct identity *identity = bt_need(calloc(1, sizeof(*identity))), **known;

	identity->name = bt_span_string(record->body, BUILD_ID_NAME);
	set_build_id(identity, record->body, BUILD_ID,
		     record->misc & MISC_BUILD_ID_SIZE ? bt_span_u32(record->body, BUILD_ID_SIZE) :
							 BT_BUILD_ID_SIZE);
	known = bt_need(tsearch(identity, &finder->identities, by_name));
	if (*known != identity)
		free(identity);
}

/* Takes @path, and frees it. */
static void try_path(struct finder *finder, struct program *program, char *path)
{
	const struct identity *identity = &program->identity;
	const struct bt_file *file;
	struct bt_elf_facts facts;

	if (!program->file && bt_file_exists(path)) {
		file = bt_files_map(&finder->trace->files, path);
		if (!bt_elf_facts(file, &facts) || facts.is_arm != finder->is_arm)
			program->lack = "the file here is no program for that CPU";
		else if (identity->id_size &&
			 memcmp(identity->build_id, facts.build_id, BT_BUILD_ID_SIZE))
			program->lack = "the file here has another build ID";
		else
			program->file = file;
	}
	free(path);
}

/* perf keeps copies under ~/.debug, and `perf archive` takes them elsewhere. */
static void try_cache(struct finder *finder, struct program *program)
{
	const struct identity *identity = &program->identity;
	char hex[2 * BT_BUILD_ID_SIZE + 1] = "";
	const char *home = getenv("HOME");

	if (!home || !identity->id_size)
		return;
	for (size_t i = 0; i < identity->id_size; i++)
		sprintf(hex + 2 * i, "%02x", identity->build_id[i]);
	try_path(finder, program,
		 bt_format("%s/.debug/.build-id/%.2s/%s/%s", home, hex, hex + 2,
			   strcmp(identity->name, "[vdso]") ? "elf" : "vdso"));
}

static const struct program *find_program(struct finder *finder, const struct identity *identity)
{
	struct program **known = tfind(identity, &finder->programs, by_identity), *program;
	const char *name = identity->name;

	if (known)
		return *known;
	program = bt_need(malloc(sizeof(*program)));
	*program = (struct program){ .identity = *identity, .lack = "not found" };
	bt_need(tsearch(program, &finder->programs, by_identity));

	try_cache(finder, program);
	/* Other names, such as [vdso] and //anon, are no paths. */
	if (name[0] == '/' && name[1] != '/') {
		try_path(finder, program, bt_format("%s%s", finder->symfs ?: "", name));
		try_path(finder, program, bt_format("%s%s", finder->beside, strrchr(name, '/')));
	}
	return program;
}

static struct identity identity_of(const struct finder *finder, const struct bt_perf_record *record)
{
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	struct identity identity = {
		.name = bt_span_string(record->body, is_mmap2 ? MMAP2_NAME : MMAP_NAME),
	}, **known;

	if (is_mmap2 && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		set_build_id(&identity, record->body, MMAP2_BUILD_ID,
			     bt_span_u32(record->body, MMAP2_BUILD_ID_SIZE));
		return identity;
	}
	known = tfind(&identity, &finder->identities, by_name);
	return known ? **known : identity;
}

static void take_mapping(struct finder *finder, const struct bt_perf_record *record)
{
	const struct identity identity = identity_of(finder, record);
	struct bt_segment segment = {
		.name = (char *)identity.name,
		.address = bt_span_u64(record->body, MMAP_ADDRESS),
		.size = bt_span_u64(record->body, MMAP_SIZE),
		.offset = bt_span_u64(record->body, MMAP_OFFSET),
	};
	const struct program *program;

	segment.size = min_t(u64, segment.size, U64_MAX - segment.address);
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER) {
		/* A kernel patches its code, so the files that it came from do not serve. */
		segment.lack = "record it with --kcore";
		if (!finder->has_kernel && !bt_is_user(segment.address))
			bt_image_add(&finder->trace->image, segment);
		return;
	}
	program = find_program(finder, &identity);
	segment.file = program->file;
	segment.lack = program->lack;
	bt_image_add(&finder->trace->image, segment);
}

void bt_perf_load_code(struct bt_trace *trace, const struct bt_perf_file *perf, const char *beside,
		       const char *symfs, bool is_arm)
{
	struct finder finder = {
		.trace = trace,
		.beside = beside,
		.symfs = symfs,
		.is_arm = is_arm,
		.has_kernel = trace->image.nr,
	};
	struct bt_span records = bt_perf_feature(perf, BT_PERF_FEATURE_BUILD_IDS);
	struct bt_perf_record record;

	while (bt_perf_next(&records, &record))
		take_build_id(&finder, &record);
	for (records = perf->records; bt_perf_next(&records, &record);) {
		if (record.type == BT_PERF_BUILD_ID)
			take_build_id(&finder, &record);
		else if ((record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2) &&
			 !(record.misc & PERF_RECORD_MISC_MMAP_DATA))
			take_mapping(&finder, &record);
	}
	tdestroy(finder.identities, free);
	tdestroy(finder.programs, free);
}
