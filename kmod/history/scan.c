// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/types.h>

#include "scan.h"

#define PACKETS_PER_PAUSE	250000

static void skip_to_psb(struct bt_scan *scan)
{
	scan->at += bt_pt_find_psb(scan->at, scan->end - scan->at);
	scan->parser = (struct bt_pt_parser){ .errata = scan->parser.errata };
}

bool bt_scan_next(struct bt_scan *scan, struct bt_pt_packet *packet)
{
	int err;

	if (scan->at == scan->end)
		return false;
	err = bt_pt_parse(&scan->parser, packet, scan->at, scan->end - scan->at);
	if (!err) {
		scan->at += packet->size;
		return true;
	}
	*packet = (struct bt_pt_packet){ .type = BT_PT_PAD };
	scan->at = err == -ENODATA ? scan->end : scan->at + 1;
	skip_to_psb(scan);
	return true;
}

bool bt_scan_psb_is_in_guest(struct bt_scan scan)
{
	struct bt_pt_packet packet;

	while (bt_scan_next(&scan, &packet) && packet.type != BT_PT_PSBEND &&
	       packet.type != BT_PT_OVF && packet.type != BT_PT_PSB) {
		if (packet.type == BT_PT_PIP)
			return packet.payload & BT_PT_PIP_NR;
	}
	return false;
}

enum bt_note bt_scan_note(const struct bt_pt_packet *packet, struct bt_string *string)
{
	enum bt_note note = packet->type == BT_PT_MNT ? bt_note_of(packet->payload) : BT_NOTE_NONE;

	if (!note || !string)
		return note;
	if (note != BT_NOTE_STRING) {
		string->text[string->size] = '\0';
		string->size = 0;
		return note;
	}
	for (u64 bytes = bt_note_value(packet->payload); bytes && string->size < BT_MAX_STRING;
	     bytes >>= BITS_PER_BYTE)
		string->text[string->size++] = bytes;
	return note;
}

bool bt_scan_find(struct bt_scan *scan, enum bt_note note, u64 *value, struct bt_string *string)
{
	const struct bt_window *window = scan->window;
	struct bt_pt_packet packet;

	for (size_t nr = 1; bt_scan_next(scan, &packet); nr++) {
		/* The decoder asks too, and heeds the answer. */
		if (!(nr % PACKETS_PER_PAUSE) && window->go_on)
			window->go_on(window->config.ctx);
		if (bt_scan_note(&packet, string) == note) {
			*value = bt_note_value(packet.payload);
			return true;
		}
	}
	return false;
}

struct bt_stretch bt_scan_stretch(struct bt_scan *scan)
{
	struct bt_stretch stretch = { .version = scan->window->newest_version };

	bt_scan_find(scan, BT_NOTE_TEXT, &stretch.version, NULL);
	stretch.end = scan->at;
	return stretch;
}

bool bt_scan_start(struct bt_scan *scan, const struct bt_window *window,
		   struct bt_stretch *stretch)
{
	bool cut_off = false;

	*scan = (struct bt_scan){
		.window = window,
		.at = window->trace,
		.end = window->trace + window->size,
		.parser.errata = window->config.errata,
	};
	for (;;) {
		struct bt_scan ahead;

		skip_to_psb(scan);
		ahead = *scan;
		*stretch = bt_scan_stretch(&ahead);
		if (stretch->version >= window->oldest_version || scan->at == scan->end)
			return cut_off;
		cut_off = true;
		*scan = ahead;
	}
}
