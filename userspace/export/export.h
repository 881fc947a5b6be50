/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of other programs, printed to standard output; see docs/reference/export.md. */
#ifndef BRTALLY_EXPORT_EXPORT_H
#define BRTALLY_EXPORT_EXPORT_H

#include "source/book.h"

void bt_export_lcov(const struct bt_book *book);
void bt_export_callgrind(const struct bt_book *book);
void bt_export_json(const struct bt_book *book);

/* These cover one file of user code, or the kernel if @path is NULL. */
void bt_export_profgen(struct bt_lines *lines, const char *path);
void bt_export_bolt(struct bt_lines *lines, const char *path);

/* Adds the losses of all windows to @loss. */
void bt_export_chrome(const struct bt_flight *flight, u64 loss[BT_NR_LOSSES]);

#endif
