/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the perf.data reader share.
 *
 *   perf_file.c	the header, and records
 *   perf.c		AUX records to buffers
 *   perf_etm.c		the trace units of CoreSight
 *   perf_pt.c		the settings of Intel PT
 *   perf_code.c	mappings to code
 */
#ifndef BRTALLY_LIB_PERF_FILE_H
#define BRTALLY_LIB_PERF_FILE_H

#include <linux/limits.h>
#include <linux/perf_event.h>

#include "trace.h"

/* The types of records that perf itself adds. */
enum {
	BT_PERF_ATTR = 64,
	BT_PERF_TRACING_DATA = 66,
	BT_PERF_BUILD_ID = 67,
	BT_PERF_AUXTRACE_INFO = 70,
	BT_PERF_AUXTRACE = 71,
	BT_PERF_FEATURE = 80,
	BT_PERF_COMPRESSED = 81,
	BT_PERF_COMPRESSED_2 = 83,
};

enum bt_perf_feature {
	BT_PERF_FEATURE_BUILD_IDS = 2,
	BT_PERF_FEATURE_CPUID = 9,
};

/* Part of a file. Reading past its end dies. */
struct bt_span {
	const struct bt_file *file;
	size_t offset, size;
};

struct bt_span bt_span_part(struct bt_span span, u64 offset, u64 size);
u32 bt_span_u32(struct bt_span span, u64 offset);
u64 bt_span_u64(struct bt_span span, u64 offset);
const char *bt_span_string(struct bt_span span, u64 offset);

static inline const u8 *bt_span_bytes(struct bt_span span)
{
	return span.file->bytes + span.offset;
}

struct bt_perf_record {
	struct bt_span body;	/* after the header */
	struct bt_span extra;	/* what follows the record, and belongs to it */
	u32 type;
	u16 misc;
};

struct bt_perf_file {
	struct bt_span all;
	struct bt_span records;
	bool is_stream;		/* it went through a pipe, and has only records */
};

void bt_perf_file_open(struct bt_perf_file *perf, const struct bt_file *file);

/* Takes the next record from @records. Returns false at their end. */
bool bt_perf_next(struct bt_span *records, struct bt_perf_record *record);

/* Empty if the file lacks it. */
struct bt_span bt_perf_feature(const struct bt_perf_file *perf, enum bt_perf_feature feature);

/* The PERF_SAMPLE_* fields that end the records of the event with @pmu_type. */
u64 bt_perf_sample_type(const struct bt_perf_file *perf, u32 pmu_type);

/* The config of that event, or 0. */
u64 bt_perf_config(const struct bt_perf_file *perf, u32 pmu_type);

#define BT_PERF_UNKNOWN	U32_MAX

/* From the end of @record: the CPU, or else the thread. May be BT_PERF_UNKNOWN. */
u32 bt_perf_origin(const struct bt_perf_record *record, u64 sample_type, bool cpu);

/* perf_etm.c */

struct bt_perf_units {
	struct bt_perf_unit {
		u32 cpu;
		bool has_id;
		struct bt_source source;
	} *units;		/* to free() */
	size_t nr;
};

/* @info is the AUXTRACE_INFO record after its type. */
void bt_perf_units_load(struct bt_perf_units *units, const struct bt_perf_file *perf,
			struct bt_span info, u64 sample_type);

/* Gives @buffer, of @cpu or BT_PERF_UNKNOWN, the sources that can be in it. */
void bt_perf_units_apply(const struct bt_perf_units *units, struct bt_buffer *buffer, u32 cpu);

/* perf_pt.c */

/* @info is as above. The image must be filled in, and not yet sealed. */
void bt_perf_pt_load(struct bt_trace *trace, const struct bt_perf_file *perf, struct bt_span info,
		     u32 pmu_type);

/* Sets the filter from perf's @text, which it overwrites. On failure there is none. */
bool bt_perf_pt_filter(struct bt_trace *trace, char *text);

/* perf_code.c */

/* Fills in the image. Programs are also looked for in @beside. */
void bt_perf_load_code(struct bt_trace *trace, const struct bt_perf_file *perf, const char *beside,
		       const char *symfs, bool is_arm);

#endif
