/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of `--packets`. @outcome says whose they are, and takes what was lost. */
#ifndef BRTALLY_LIB_LISTING_H
#define BRTALLY_LIB_LISTING_H

#include "decode/etm/reader.h"
#include "decode/pt_packet.h"
#include "trace.h"

void bt_list_packet(struct bt_outcome *outcome, u64 offset, const struct bt_pt_packet *packet);

/* The bytes at @offset are no packet, and the listing goes on at the next PSB. */
void bt_list_bad_packet(struct bt_outcome *outcome, u64 offset);

void bt_list_etm_packet(struct bt_outcome *outcome, const struct bt_etm_packet *packet);

/* For those: a line is "[BUFFER [ID]] OFFSET NAME", and then words of the caller's. */
void bt_list_begin(const struct bt_outcome *outcome, u64 offset, const char *name);
void bt_list_flag(bool set, const char *name);
void bt_list_end(void);

#endif
