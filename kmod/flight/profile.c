// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "decode/tally.h"
#include "profile.h"
#include "scope/filter.h"
#include "trace/counts.h"

/*
 * Code that had one address in turn must be counted apart, so while it is in the table
 * a record has the numbers of both its symbols for a space.
 */
#define NUMBER_BITS	16
#define MAX_NUMBER	(BIT(NUMBER_BITS) - 1)

struct counter {
	struct bt_reading reading;
	struct bt_tally tally;
	u64 *loss;

	bool filtered;
	bool met_gone_code;
	const struct bt_piece *last_in_place;
	/* What the filter keeps of one record: at most a run for each instruction. */
	struct bt_record kept[BT_RUN_MAX];
	unsigned int nr_kept;
};

static void add(struct counter *counter, u64 version, struct bt_record *record)
{
	struct bt_ends ends = bt_image_ends(&counter->reading.recording->image, version, record);

	record->space = ends.from << NUMBER_BITS | ends.to;
	if (max(ends.from, ends.to) > MAX_NUMBER || !bt_tally_add(&counter->tally, record))
		counter->loss[BT_LOSS_FULL_TABLE]++;
}

/* The filter goes by address, and knows only the modules that are loaded now. */
static bool is_gone(struct counter *counter, u64 version, u64 ip)
{
	char text[KSYM_SYMBOL_LEN];
	const struct bt_piece *then;
	struct bt_ksym now;

	if (ip < MODULES_VADDR)
		return false;
	then = bt_image_name(&counter->reading.recording->image, version, ip);
	if (!then || !*then->symbol.module || then == counter->last_in_place)
		return false;
	if (!bt_lookup_address(ip, &now, text) || now.start != then->symbol.start ||
	    strcmp(now.name, then->symbol.name) || strcmp(now.module, then->symbol.module))
		return true;
	counter->last_in_place = then;
	return false;
}

static void keep(void *ctx, const struct bt_record *record)
{
	struct counter *counter = ctx;

	counter->kept[counter->nr_kept++] = *record;
}

static void count(void *ctx, u64 version, const struct bt_record *counted)
{
	struct counter *counter = container_of(ctx, struct counter, reading);
	struct bt_record record = *counted;

	if (!(counter->reading.contexts & (record.kind & BT_IN_IRQ ? BT_IRQ : BT_TASK)))
		return;
	record.kind &= ~BT_IN_IRQ;
	if (!counter->filtered) {
		add(counter, version, &record);
		return;
	}
	if (is_gone(counter, version, record.from)) {
		counter->met_gone_code = true;
		return;
	}
	local_irq_disable();
	bt_filter_apply(&record, keep, counter);
	local_irq_enable();
	while (counter->nr_kept)
		add(counter, version, &counter->kept[--counter->nr_kept]);
}

static int unpack(struct bt_profile *profile)
{
	u32 i;

	profile->ends = kvmalloc_array(profile->nr_records, sizeof(*profile->ends), GFP_KERNEL);
	if (!profile->ends)
		return -ENOMEM;
	for (i = 0; i < profile->nr_records; i++) {
		struct bt_record *record = &profile->records[i];

		profile->ends[i].from = record->space >> NUMBER_BITS;
		profile->ends[i].to = record->space & MAX_NUMBER;
		record->space = 0;
	}
	return 0;
}

int bt_recording_profile(struct bt_recording *recording, struct bt_profile *profile,
			 u64 loss[BT_NR_LOSSES])
{
	void *memory = kvzalloc(bt_tally_size(bt_counts_capacity()), GFP_KERNEL);
	struct counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	int err = -ENOMEM;

	/* The records are at the start of the table's memory. */
	*profile = (struct bt_profile){ .records = memory };
	if (memory && counter) {
		counter->reading.recording = recording;
		counter->loss = loss;
		counter->filtered = bt_filter_is_set(BT_LIST_FILTER);
		bt_tally_init(&counter->tally, memory, bt_counts_capacity());
		err = bt_reading_count(&counter->reading, false, count, loss);
		profile->nr_records = counter->tally.nr;
		loss[BT_LOSS_NO_CODE] += counter->met_gone_code;
	}
	kfree(counter);
	bt_recording_add_losses(recording, loss);
	err = err ?: unpack(profile) ?: bt_image_copy_symbols(&recording->image, profile);
	if (err)
		bt_counts_free_snapshot(profile);
	return err;
}
