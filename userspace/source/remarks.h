/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_SOURCE_REMARKS_H
#define BRTALLY_SOURCE_REMARKS_H

#include "capture/flight.h"
#include "lines.h"

/* Remarks that add the source of its site to a line of a history. */
struct bt_remarks bt_source_remarks(struct bt_lines *lines);

#endif
