/* SPDX-License-Identifier: GPL-2.0 */
/* A place in a window's packets, and the notes ahead of it. A copy goes on by itself. */
#ifndef BRTALLY_HISTORY_SCAN_H
#define BRTALLY_HISTORY_SCAN_H

#include <linux/types.h>

#include "decode/pt_note.h"
#include "decode/pt_packet.h"
#include "window.h"

struct bt_scan {
	const struct bt_window *window;
	const u8 *at, *end;
	struct bt_pt_parser parser;
};

/* The string of a note. Start with it zeroed. */
struct bt_string {
	char text[BT_MAX_STRING + 1];
	u16 size;		/* of the part that has come for the next note */
};

/* The trace up to @end ran under one version of kernel text. */
struct bt_stretch {
	const u8 *end;
	u64 version;
};

/*
 * Goes to the first PSB of the trace whose code is known, and finds its @stretch.
 * Returns whether trace was cut off for its age.
 */
bool bt_scan_start(struct bt_scan *scan, const struct bt_window *window,
		   struct bt_stretch *stretch);

/* Returns false at the end. Bytes that are no packet, up to the next PSB, pass for a PAD. */
bool bt_scan_next(struct bt_scan *scan, struct bt_pt_packet *packet);

/* Whether the PSB that @scan is just past came while a virtual machine ran. */
bool bt_scan_psb_is_in_guest(struct bt_scan scan);

/* The kind of note that @packet is, if any. A note's @string lasts until the next note. */
enum bt_note bt_scan_note(const struct bt_pt_packet *packet, struct bt_string *string);

/* Goes past the next @note and gives its @value, or returns false. @string may be NULL. */
bool bt_scan_find(struct bt_scan *scan, enum bt_note note, u64 *value, struct bt_string *string);

/* Goes to the end of the stretch that begins here. */
struct bt_stretch bt_scan_stretch(struct bt_scan *scan);

#endif
