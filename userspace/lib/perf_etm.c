// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>

#include "perf_file.h"
#include "program.h"

#define MAX_VERSION	2
#define MAX_CPUS	8192

/* The words of the record: a header, and then those of each CPU. */
enum { INFO_VERSION, INFO_PMU_AND_CPUS, INFO_SNAPSHOT, INFO_WORDS };
enum { CPU_MAGIC, CPU_NUMBER, CPU_NR_REGS };
enum { CONFIGR, TRACEIDR, IDR0, IDR1, IDR2, IDR8, AUTHSTATUS, DEVARCH };

#define MAGIC_ETM_V4	0x4040404040404040
#define MAGIC_ETE	0x5050505050505050

/* Newer kernels hand out IDs as needed, and tell them in PERF_RECORD_AUX_OUTPUT_HW_ID. */
#define ID_UNUSED	BIT(31)
#define ID_MASK		0x7f

static u64 word(struct bt_span span, u64 index)
{
	return bt_span_u64(span, index * sizeof(u64));
}

/* Returns the number of words. */
static u64 load_unit(struct bt_perf_unit *unit, struct bt_span info, u64 at, u64 version)
{
	u64 magic = word(info, at + CPU_MAGIC), first = version ? CPU_NR_REGS + 1 : CPU_NR_REGS;
	u32 nr = version ? word(info, at + CPU_NR_REGS) : AUTHSTATUS + 1;
	struct bt_span words;

	unit->cpu = word(info, at + CPU_NUMBER);
	if (magic != MAGIC_ETM_V4 && magic != MAGIC_ETE)
		bt_die("%s: CPU %u has neither an ETMv4 nor an ETE", info.file->path, unit->cpu);
	words = bt_span_part(info, (at + first) * sizeof(u64), nr * sizeof(u64));
	unit->source.regs = (struct bt_etm_regs){
		.configr = word(words, CONFIGR),
		.idr0 = word(words, IDR0),
		.idr1 = word(words, IDR1),
		.idr2 = word(words, IDR2),
		.idr8 = word(words, IDR8),
		.devarch = magic == MAGIC_ETE ? word(words, DEVARCH) : 0,
	};
	if (bt_etm_unit_init(&unit->source.unit, &unit->source.regs))
		bt_die("%s: the ID registers of CPU %u are not those of an ETMv4 or an ETE",
		       info.file->path, unit->cpu);
	unit->source.id = word(words, TRACEIDR) & ID_MASK;
	unit->has_id = !(word(words, TRACEIDR) & ID_UNUSED);
	return first + nr;
}

static struct bt_perf_unit *unit_of(const struct bt_perf_units *units, u32 cpu)
{
	for (size_t i = 0; i < units->nr; i++)
		if (units->units[i].cpu == cpu)
			return &units->units[i];
	return NULL;
}

/* Where the kernel tells IDs, those that perf has guessed are void. */
static void take_ids(struct bt_perf_units *units, struct bt_span records, u64 sample_type)
{
	struct bt_perf_record record;
	bool told = false;

	while (bt_perf_next(&records, &record)) {
		struct bt_perf_unit *unit;

		if (record.type != PERF_RECORD_AUX_OUTPUT_HW_ID)
			continue;
		unit = unit_of(units, bt_perf_origin(&record, sample_type, true));
		if (!unit)
			continue;
		for (size_t i = 0; !told && i < units->nr; i++)
			units->units[i].has_id = false;
		told = true;
		unit->source.id = word(record.body, 0) & ID_MASK;
		unit->has_id = true;
	}
}

void bt_perf_units_load(struct bt_perf_units *units, const struct bt_perf_file *perf,
			struct bt_span info, u64 sample_type)
{
	u64 version = word(info, INFO_VERSION), at = INFO_WORDS;
	u32 nr = word(info, INFO_PMU_AND_CPUS);

	if (version > MAX_VERSION)
		bt_die("%s: its CoreSight header has version %llu, and %d is the newest known",
		       info.file->path, version, MAX_VERSION);
	if (!nr || nr > MAX_CPUS)
		bt_die("%s: its CoreSight header has %u CPUs", info.file->path, nr);
	while (nr--)
		at += load_unit(bt_append(&units->units, &units->nr), info, at, version);
	take_ids(units, perf->records, sample_type);
}

/* CPUs can share a sink, and then each one's buffer holds the trace of all. */
void bt_perf_units_apply(const struct bt_perf_units *units, struct bt_buffer *buffer, u32 cpu)
{
	const struct bt_perf_unit *own = unit_of(units, cpu);

	if (buffer->format == BT_FORMAT_ETM) {
		bt_buffer_add_source(buffer, &(own ?: units->units)->source);
		return;
	}
	if (own && own->has_id)
		bt_buffer_add_source(buffer, &own->source);
	for (size_t i = 0; i < units->nr; i++)
		if (units->units[i].has_id)
			bt_buffer_add_source(buffer, &units->units[i].source);
}
