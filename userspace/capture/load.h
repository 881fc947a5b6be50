/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a capture in memory from the records of its snapshot. */
#ifndef BRTALLY_CAPTURE_LOAD_H
#define BRTALLY_CAPTURE_LOAD_H

#include "capture.h"

struct bt_loader {
	struct bt_capture *capture;
	bool has_head, has_end;
	size_t nr_records, nr_ends, nr_symbols, strings_size;
};

/* @capture is zeroed but for its path and parts. Whatever follows, it can be closed. */
void bt_load_begin(struct bt_loader *loader, struct bt_capture *capture);

/* These return NULL, or what is wrong. @record must be sound. */
const char *bt_load_record(struct bt_loader *loader, const struct brtally_record *record);
const char *bt_load_end(struct bt_loader *loader);

#endif
