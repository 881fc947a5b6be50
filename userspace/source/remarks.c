// SPDX-License-Identifier: GPL-2.0
#include "history/reader.h"
#include "remarks.h"

/* Where the line happened, or 0. A return leads to just after its call. */
static u64 site_of(const struct bt_line *line)
{
	switch (line->type) {
	case BT_LINE_TAKEN:
	case BT_LINE_NOT_TAKEN:
	case BT_LINE_CALL:
	case BT_LINE_JUMP:
	case BT_LINE_INTERRUPT:
	case BT_LINE_GAP:
	case BT_LINE_END:
		return line->from;
	case BT_LINE_RETURN:
		return line->to - !!line->to;
	case BT_LINE_IRET:
	case BT_LINE_ENTER:
	case BT_LINE_RESUME:
		return line->to;
	default:
		return 0;
	}
}

static void show_source(void *ctx, struct seq_file *m, struct bt_history *history)
{
	const struct bt_line *line = bt_history_line(history);
	const struct bt_place *place;
	struct bt_symbol symbol;
	u64 ip = site_of(line);
	struct bt_name name;

	if (!ip)
		return;
	bt_name_of(&history->names, line->version, ip, &name);
	symbol = (struct bt_symbol){ name.start, name.size };
	place = bt_lines_find(ctx, &(struct bt_function){ &symbol, name.name, name.module },
			      ip - name.start);
	if (place) {
		seq_puts(m, "  # ");
		bt_place_show(m, place);
	}
}

struct bt_remarks bt_source_remarks(struct bt_lines *lines)
{
	return (struct bt_remarks){ show_source, lines };
}
