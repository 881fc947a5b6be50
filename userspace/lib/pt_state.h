/* SPDX-License-Identifier: GPL-2.0 */
/* All that a PT decoder's past means for its future, in terms that two decoders share. */
#ifndef BRTALLY_LIB_PT_STATE_H
#define BRTALLY_LIB_PT_STATE_H

#include "decode/pt_decoder.h"

/*
 * Decoders with one configuration whose states have the same bytes give the same records
 * and losses from there on. That configuration must have no @role and no @read_user_code.
 */
struct bt_pt_state {
	struct bt_saved_flow flow;
	struct bt_place parked[BT_PT_MAX_PARKED];
	u64 last_ip;
	u64 waiting;		/* the outcomes that wait for a TIP, with a stop bit */
	u32 events;
	u32 depth, nr_parked, psb_matched;
	bool has_flow;
	u8 item_size;
	u8 nr_carried;
	u8 carry[BT_PT_MAX_PACKET];
};

/* @pt must have consumed all that it was given. Returns the offset that it has come to. */
u64 bt_pt_save_state(const struct bt_pt *pt, struct bt_pt_state *state);

#endif
