/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compressed addresses, and the history of three that they are taken against.
 * An address has bit 0 set if it is of T32 code, as in a BX instruction.
 */
#ifndef BRTALLY_DECODE_ETM_ADDRESS_H
#define BRTALLY_DECODE_ETM_ADDRESS_H

#include <linux/bits.h>
#include <linux/types.h>

#define BT_ETM_T32_BIT		1ULL

/* A form is the low four bits of the header of a target address packet. */
enum bt_etm_form {
	BT_ETM_FORM_MATCH = 0x0,	/* plus the place in the history */
	BT_ETM_FORM_NONE = 0x3,
	BT_ETM_FORM_SHORT = 0x5,	/* each of these plus 1 for T32 */
	BT_ETM_FORM_32 = 0xa,
	BT_ETM_FORM_64 = 0xd,
	BT_ETM_NR_FORMS = 0x10,
};

struct bt_etm_history {
	u64 addresses[3];	/* the latest first */
	u64 wide;		/* all ones in AArch64, else 0 */
};

/* How to make an address from the eight bytes after a header. */
struct bt_etm_recipe {
	u64 keep;		/* these bits come from the history */
	u64 keep_if_wide;
	u64 high;		/* masks for the payload: from its third byte on, */
	u16 middle;		/* its second, */
	u8 low;			/* and its first */
	u8 shift;		/* of the second byte; the first moves one bit further */
	u8 t32;
	u8 place;		/* in the history */
	u8 size;		/* of the packet; 0 if the form has no address */
	u8 unmoved;		/* 1 if so */
};

/* By form, and by bit 7 of the payload, which makes a short address longer. */
extern const struct bt_etm_recipe bt_etm_recipes[BT_ETM_NR_FORMS][2];

static __always_inline const struct bt_etm_recipe *bt_etm_recipe(unsigned int form, u64 payload)
{
	return &bt_etm_recipes[form][payload >> 7 & 1];
}

/* Returns the address, and adds it to the history. It takes no branch. */
static __always_inline u64 bt_etm_expand(struct bt_etm_history *history,
					 const struct bt_etm_recipe *recipe, u64 payload)
{
	u64 *addresses = history->addresses;
	u64 keep = recipe->keep | (recipe->keep_if_wide & history->wide);
	u64 address = (addresses[recipe->place] & keep) | (payload & recipe->high) | recipe->t32 |
		      ((payload & recipe->middle) | (payload & recipe->low) << 1) << recipe->shift;

	addresses[2] = addresses[1 + recipe->unmoved];
	addresses[1] = addresses[recipe->unmoved];
	addresses[0] = address;
	return address;
}

#endif
