// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/unaligned.h>
#include <string.h>

#include "perf_file.h"
#include "program.h"

#define MAGIC		"PERFILE2"
#define SWAPPED_MAGIC	"2ELIFREP"
#define MAGIC_SIZE	8

/* Offsets in the header. A section is an offset and a size. */
#define HEADER_SIZE	8
#define ATTR_SIZE	16
#define ATTRS		24
#define RECORDS		40
#define FEATURES	72
#define SECTION_SIZE	16
#define STREAM_RECORDS	16

/* In a struct perf_event_attr. */
#define ATTR_FLAGS	(offsetof(struct perf_event_attr, read_format) + sizeof(u64))
#define SAMPLE_ID_ALL	BIT_ULL(18)

static __noreturn void die_damaged(struct bt_span span)
{
	bt_die("%s: cut short or damaged, after offset %#zx", span.file->path, span.offset);
}

struct bt_span bt_span_part(struct bt_span span, u64 offset, u64 size)
{
	if (offset > span.size || size > span.size - offset)
		die_damaged(span);
	return (struct bt_span){ span.file, span.offset + offset, size };
}

static struct bt_span rest(struct bt_span span, u64 offset)
{
	return bt_span_part(span, offset, span.size - offset);
}

u32 bt_span_u32(struct bt_span span, u64 offset)
{
	return get_unaligned_le32(bt_span_bytes(bt_span_part(span, offset, sizeof(u32))));
}

u64 bt_span_u64(struct bt_span span, u64 offset)
{
	return get_unaligned_le64(bt_span_bytes(bt_span_part(span, offset, sizeof(u64))));
}

const char *bt_span_string(struct bt_span span, u64 offset)
{
	span = rest(span, offset);
	if (!memchr(bt_span_bytes(span), '\0', span.size))
		die_damaged(span);
	return (const char *)bt_span_bytes(span);
}

static struct bt_span section(const struct bt_perf_file *perf, u64 offset)
{
	return bt_span_part(perf->all, bt_span_u64(perf->all, offset),
			    bt_span_u64(perf->all, offset + sizeof(u64)));
}

static bool has_magic(const struct bt_file *file, const char *magic)
{
	return file->size >= MAGIC_SIZE && !memcmp(file->bytes, magic, MAGIC_SIZE);
}

void bt_perf_file_open(struct bt_perf_file *perf, const struct bt_file *file)
{
	if (has_magic(file, SWAPPED_MAGIC))
		bt_die("%s: a big-endian perf.data, which is not supported", file->path);
	if (!has_magic(file, MAGIC))
		bt_die("%s: not a trace folder, a snapshot's folder or a perf.data", file->path);
	perf->all = (struct bt_span){ file, 0, file->size };
	perf->is_stream = bt_span_u64(perf->all, HEADER_SIZE) == STREAM_RECORDS;
	perf->records = perf->is_stream ? rest(perf->all, STREAM_RECORDS) : section(perf, RECORDS);
	if (!perf->records.size)
		bt_die("%s: has no records; perf did not finish it", file->path);
}

static struct bt_span take(struct bt_span *span, u64 size)
{
	struct bt_span taken = bt_span_part(*span, 0, size);

	*span = rest(*span, size);
	return taken;
}

bool bt_perf_next(struct bt_span *records, struct bt_perf_record *record)
{
	u64 header, extra = 0;

	if (!records->size)
		return false;
	header = bt_span_u64(*records, 0);
	record->type = header;
	record->misc = header >> 32;
	record->body = rest(take(records, header >> 48), sizeof(struct perf_event_header));
	if (record->type == BT_PERF_AUXTRACE)
		extra = bt_span_u64(record->body, 0);
	else if (record->type == BT_PERF_TRACING_DATA)
		extra = bt_span_u32(record->body, 0);
	record->extra = take(records, extra);
	return true;
}

/* In a stream, each feature is a record that starts with its number. */
static struct bt_span streamed_feature(struct bt_span records, enum bt_perf_feature feature)
{
	struct bt_perf_record record;

	while (bt_perf_next(&records, &record))
		if (record.type == BT_PERF_FEATURE && bt_span_u64(record.body, 0) == feature)
			return rest(record.body, sizeof(u64));
	return records;
}

/* After the records comes a section for each feature whose bit is set. */
struct bt_span bt_perf_feature(const struct bt_perf_file *perf, enum bt_perf_feature feature)
{
	u64 present;

	if (perf->is_stream)
		return streamed_feature(perf->records, feature);
	present = bt_span_u64(perf->all, FEATURES);
	if (!(present & BIT_ULL(feature)))
		return bt_span_part(perf->all, 0, 0);
	return section(perf, perf->records.offset + perf->records.size +
			     hweight64(present & (BIT_ULL(feature) - 1)) * SECTION_SIZE);
}

static struct bt_span attrs(const struct bt_perf_file *perf)
{
	return perf->is_stream ? perf->records : section(perf, ATTRS);
}

static bool next_attr(const struct bt_perf_file *perf, struct bt_span *left, struct bt_span *attr)
{
	struct bt_perf_record record;

	if (!perf->is_stream) {
		if (!left->size)
			return false;
		*attr = take(left, bt_span_u64(perf->all, ATTR_SIZE));
		return true;
	}
	while (bt_perf_next(left, &record)) {
		*attr = record.body;
		if (record.type == BT_PERF_ATTR)
			return true;
	}
	return false;
}

u64 bt_perf_sample_type(const struct bt_perf_file *perf, u32 pmu_type)
{
	struct bt_span left = attrs(perf), attr;

	while (next_attr(perf, &left, &attr)) {
		if (bt_span_u32(attr, offsetof(struct perf_event_attr, type)) == pmu_type &&
		    (bt_span_u64(attr, ATTR_FLAGS) & SAMPLE_ID_ALL))
			return bt_span_u64(attr, offsetof(struct perf_event_attr, sample_type));
	}
	return 0;
}

u64 bt_perf_config(const struct bt_perf_file *perf, u32 pmu_type)
{
	struct bt_span left = attrs(perf), attr;

	while (next_attr(perf, &left, &attr))
		if (bt_span_u32(attr, offsetof(struct perf_event_attr, type)) == pmu_type)
			return bt_span_u64(attr, offsetof(struct perf_event_attr, config));
	return 0;
}

/* The fields are eight bytes each: TID, TIME, ID, STREAM_ID, CPU and IDENTIFIER. */
u32 bt_perf_origin(const struct bt_perf_record *record, u64 sample_type, bool cpu)
{
	u64 from_cpu = PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	u64 from_tid = from_cpu | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
		       PERF_SAMPLE_STREAM_ID;
	u64 offset = record->body.size -
		     hweight64(sample_type & (cpu ? from_cpu : from_tid)) * sizeof(u64);

	if (!(sample_type & (cpu ? PERF_SAMPLE_CPU : PERF_SAMPLE_TID)))
		return BT_PERF_UNKNOWN;
	/* The process comes before the thread. */
	return bt_span_u32(record->body, cpu ? offset : offset + sizeof(u32));
}
