// SPDX-License-Identifier: GPL-2.0
/*
 * The input is a capture's manifest, or its snapshot before compression. The reader may
 * refuse it. Whatever it takes, every view must print.
 */
#include <assert.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "capture/check.h"
#include "capture/flight.h"
#include "capture/load.h"
#include "capture/manifest.h"
#include "history/heading.h"
#include "lib/program.h"
#include "snapshot/write.h"
#include "target.h"

static void parse_manifest(const u8 *bytes, size_t size)
{
	char *text = memcpy(calloc(size + 1, 1), bytes, size);
	struct bt_parts parts;

	if (!bt_manifest_parse(&parts, text)) {
		assert(bt_part_find(&parts, BT_PART_SNAPSHOT));
		for (unsigned int i = 0; i < parts.nr; i++)
			assert(!strpbrk(parts.of[i].name, "/."));
	}
	free(text);
}

/* Each record gets memory of its own, so that ASan sees a read past its end. */
static bool load(struct bt_capture *capture, const u8 *bytes, size_t size)
{
	struct brtally_record head, *record;
	struct bt_loader loader;
	bool good = true;

	bt_load_begin(&loader, capture);
	for (; good && size >= sizeof(head); bytes += head.size, size -= head.size) {
		memcpy(&head, bytes, sizeof(head));
		if (head.size < sizeof(head) || head.size > size || head.size % BT_RECORD_ALIGN)
			break;
		record = memcpy(malloc(head.size), bytes, head.size);
		good = bt_record_is_sound(record) && !bt_load_record(&loader, record);
		free(record);
	}
	return good && !bt_load_end(&loader);
}

static void show(const struct bt_capture *capture)
{
	static const char *const views[] = { "edges", "branches", "functions", "calls" };
	static struct seq_file m;

	m.file = m.file ?: bt_need(fopen("/dev/null", "we"));
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		assert(bt_capture_show(&m, capture, views[i]));
	for (size_t i = 0; capture->flight && i < BT_NR_HISTORY_FORMATS; i++)
		assert(bt_flight_show(&m, capture->flight, bt_history_names[i]));
	for (u32 i = 0; i < capture->profile.nr_symbols; i++) {
		const u8 *code = bt_capture_code(capture, i);

		if (code)
			seq_putc(&m, code[capture->profile.symbols[i].size - 1]);
	}
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct bt_capture capture = {};

	parse_manifest(bytes, size);
	if (load(&capture, bytes, size))
		show(&capture);
	bt_capture_close(&capture);
	return 0;
}
