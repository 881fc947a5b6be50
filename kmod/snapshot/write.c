// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "view/verdict.h"
#include "write.h"

#define COUNTS_STEP	1024

static size_t padding(size_t size)
{
	return -size % BT_RECORD_ALIGN;
}

static void begin(struct seq_file *m, u16 type, size_t size)
{
	const struct brtally_record record = { sizeof(record) + size + padding(size), type, 0 };

	seq_write(m, &record, sizeof(record));
}

static void end(struct seq_file *m, size_t size)
{
	static const u8 zeros[BT_RECORD_ALIGN];

	seq_write(m, zeros, padding(size));
}

void bt_write_record(struct seq_file *m, u16 type, const void *start, size_t start_size,
		     const void *rest, size_t rest_size)
{
	begin(m, type, start_size + rest_size);
	if (start_size)
		seq_write(m, start, start_size);
	if (rest_size)
		seq_write(m, rest, rest_size);
	end(m, start_size + rest_size);
}

void bt_write_name(struct seq_file *m, u16 type, struct brtally_name name, const char *text,
		   const char *module)
{
	size_t text_size = strlen(text) + 1, module_size = strlen(module) + 1;

	name.name_offset = sizeof(name);
	name.module_offset = sizeof(name) + text_size;
	begin(m, type, name.module_offset + module_size);
	seq_write(m, &name, sizeof(name));
	seq_write(m, text, text_size);
	seq_write(m, module, module_size);
	end(m, name.module_offset + module_size);
}

static void write_symbol(struct seq_file *m, const struct bt_profile *profile, u32 number)
{
	const struct bt_symbol *symbol = &profile->symbols[number];
	const struct brtally_name name = {
		.start = symbol->start,
		.size = symbol->size,
		.next = symbol->next,
		.flags = symbol->is_file ? BRTALLY_NAME_FILE : 0,
	};

	bt_write_name(m, BRTALLY_SNAP_SYMBOL, name, profile->strings + symbol->name,
		      profile->strings + symbol->module);
}

static void write_count(struct seq_file *m, const struct bt_record *record, struct bt_ends ends)
{
	static const u16 kept[] = BT_KEPT_FLAGS;
	struct brtally_count count = {
		record->from, record->to, record->count, ends.from, ends.to,
		record->kind & BT_KIND_MASK, 0
	};

	for (size_t bit = 0; bit < ARRAY_SIZE(kept); bit++)
		count.flags |= record->kind & kept[bit] ? BIT(bit) : 0;
	seq_write(m, &count, sizeof(count));
}

static void write_batch(struct seq_file *m, const struct bt_profile *profile, u32 first, u32 nr)
{
	const struct brtally_array array = { nr, sizeof(struct brtally_count) };

	begin(m, BRTALLY_SNAP_COUNTS, sizeof(array) + nr * array.entry_size);
	seq_write(m, &array, sizeof(array));
	for (u32 i = first; i < first + nr; i++)
		write_count(m, &profile->records[i], profile->ends[i]);
}

static void write_loss(struct seq_file *m, const char *reason, u64 count)
{
	struct brtally_gap gap = { .count = count };

	memcpy(gap.reason, reason, strnlen(reason, sizeof(gap.reason) - 1));
	bt_write_record(m, BRTALLY_SNAP_LOSS, &gap, sizeof(gap), NULL, 0);
}

void bt_write_counts(struct seq_file *m, const struct bt_profile *profile,
		     const u64 loss[BT_NR_LOSSES])
{
	static const struct brtally_head head = {
		.magic = BRTALLY_SNAPSHOT_MAGIC, .version = BRTALLY_SNAPSHOT_VERSION,
	};
	u32 i;

	bt_write_record(m, BRTALLY_SNAP_HEAD, &head, sizeof(head), NULL, 0);
	for (i = BT_NO_SYMBOL + 1; i < profile->nr_symbols && !seq_has_overflowed(m); i++)
		write_symbol(m, profile, i);
	for (i = 0; i < profile->nr_records && !seq_has_overflowed(m); i += COUNTS_STEP) {
		write_batch(m, profile, i, min_t(u32, profile->nr_records - i, COUNTS_STEP));
		cond_resched();
	}
	for (i = 0; i < BT_NR_LOSSES; i++)
		if (loss[i])
			write_loss(m, bt_loss_names[i].reason, loss[i]);
}

void bt_write_irq_entries(struct seq_file *m, const u64 *entries, u32 nr)
{
	const struct brtally_array array = { nr, sizeof(*entries) };

	bt_write_record(m, BRTALLY_SNAP_IRQ_ENTRIES, &array, sizeof(array), entries,
			nr * sizeof(*entries));
}

void bt_write_code(struct seq_file *m, u64 start, u32 size, struct brtally_versions versions,
		   const void *bytes)
{
	const struct brtally_code code = { start, versions, size, bytes ? sizeof(code) : 0 };

	bt_write_record(m, BRTALLY_SNAP_CODE, &code, sizeof(code), bytes, bytes ? size : 0);
}

void bt_write_packets(struct seq_file *m, const u8 *trace, size_t size)
{
	while (size) {
		const struct brtally_bytes bytes = { .size = min_t(size_t, size, BT_PACKETS_STEP) };

		bt_write_record(m, BRTALLY_SNAP_PACKETS, &bytes, sizeof(bytes), trace, bytes.size);
		trace += bytes.size;
		size -= bytes.size;
	}
}

void bt_describe_window(struct brtally_window *to, const struct bt_window *window)
{
	const struct bt_pt_config *config = &window->config;

	*to = (struct brtally_window){
		.newest_version = window->newest_version,
		.switch_ip = window->switch_ip,
		.end_ip = window->end_ip,
		.ending = window->ending,
		.cpu = window->cpu,
		.tsc_khz = window->tsc_khz,
		.tsc_ticks = window->clock.tsc_ticks,
		.ctc_ticks = window->clock.ctc_ticks,
		.mtc_period = window->clock.mtc_period,
		.nominal_ratio = window->clock.nominal_ratio,
		.setup_flags = (config->no_ret_compression ? 0 : BRTALLY_SETUP_RET_COMPRESSION) |
			       (config->cr3_filter ? BRTALLY_SETUP_CR3_FILTER : 0),
		.nr_ranges = config->nr_ranges,
	};
	static_assert(sizeof(to->ranges) == sizeof(config->ranges));
	memcpy(to->ranges, config->ranges, sizeof(to->ranges));
}
