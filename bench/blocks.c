// SPDX-License-Identifier: GPL-2.0
#include "blocks.h"
#include "ipt/ipt.h"
#include "lib/counts.h"
#include "lib/program.h"

static int checked(int status)
{
	if (status < 0 && status != -pte_eos)
		bt_die("libipt: %s", pt_errstr(pt_errcode(status)));
	return status;
}

/* libipt caches blocks only for sections of files, and only while they stay mapped. */
static void load_sections(struct pt_image *image, struct pt_image_section_cache *sections,
			  const struct bt_image *code)
{
	size_t i;

	checked(pt_iscache_set_limit(sections, INT64_MAX));
	for (i = 0; i < code->nr; i++) {
		const struct bt_segment *segment = &code->segments[i];
		int id = pt_iscache_add_file(sections, segment->name, 0, segment->size,
					     segment->address);

		checked(pt_image_add_cached(image, sections, checked(id), NULL));
	}
}

static void walk(struct pt_block_decoder *decoder, struct bt_tally *counts)
{
	struct bt_record pair = { .count = 1 };
	int status = checked(pt_blk_sync_forward(decoder));

	while (status >= 0 && (status & pts_event_pending || !(status & pts_eos))) {
		struct pt_block block;
		struct pt_event event;

		if (status & pts_event_pending) {
			status = checked(pt_blk_event(decoder, &event, sizeof(event)));
			continue;
		}
		block.ninsn = 0;
		status = checked(pt_blk_next(decoder, &block, sizeof(block)));
		if (!block.ninsn)
			continue;
		pair.to = block.ip;
		bt_counts_add(counts, &pair);
		pair.from = block.end_ip;
	}
}

void bt_count_blocks(const struct bt_trace *trace, struct bt_tally *counts,
		     struct bt_outcome *outcome)
{
	struct pt_image_section_cache *sections = bt_need(pt_iscache_alloc(NULL));
	struct pt_block_decoder *decoder;
	struct pt_config config;

	bt_ipt_configure(&config, trace);
	/* Otherwise blocks run on through direct branches, which must be counted too. */
	config.flags.variant.block.end_on_call = 1;
	config.flags.variant.block.end_on_jump = 1;
	decoder = bt_need(pt_blk_alloc_decoder(&config));
	load_sections(pt_blk_get_image(decoder), sections, &trace->image);
	walk(decoder, counts);
	pt_blk_free_decoder(decoder);
	pt_iscache_free(sections);
}
