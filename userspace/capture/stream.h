/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the parts of a capture. These die, naming the file, if it is not as the manifest says. */
#ifndef BRTALLY_CAPTURE_STREAM_H
#define BRTALLY_CAPTURE_STREAM_H

#include "capture.h"
#include "manifest.h"

/* Takes constant time, so it finds damage only at the end of the file. */
void bt_part_check(const char *folder, const struct bt_part *part);

struct bt_stream *bt_stream_open(const char *folder, const struct bt_part *part);

/* Returns fewer than @size bytes only at the end, once the checksum was found right. */
size_t bt_stream_read(struct bt_stream *stream, void *buf, size_t size);

/* Reads the rest, for its checksum. */
void bt_stream_skip_rest(struct bt_stream *stream);

/* For what is wrong with the content. A bad checksum is the better explanation, if it has one. */
__noreturn void bt_stream_refuse(struct bt_stream *stream, const char *problem);

#endif
