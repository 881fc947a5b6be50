// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/types.h>

#include "address.h"

#define BOTH(...)	{ { __VA_ARGS__ }, { __VA_ARGS__ } }
#define NONE		BOTH(.keep = U64_MAX, .unmoved = 1)
#define MATCH(n)	BOTH(.keep = U64_MAX, .place = (n), .size = 1)

/* The first byte holds the bits from 8 to 2 of an A64 or A32 address, and 7 to 1 of a T32 one. */
#define ARM		.low = 0x7f, .shift = 1
#define THUMB		.low = 0x7f, .t32 = 1
#define LONG_32		.high = GENMASK_ULL(31, 16), .keep_if_wide = GENMASK_ULL(63, 32), .size = 5
#define LONG_64		.high = GENMASK_ULL(63, 16), .size = 9

const struct bt_etm_recipe bt_etm_recipes[BT_ETM_NR_FORMS][2] = {
	[BT_ETM_FORM_MATCH] = MATCH(0), MATCH(1), MATCH(2),
	[BT_ETM_FORM_NONE] = NONE, NONE,
	[BT_ETM_FORM_SHORT] = {
		{ ARM, .keep = GENMASK_ULL(63, 9), .size = 2 },
		{ ARM, .keep = GENMASK_ULL(63, 17), .middle = 0xff00, .size = 3 },
	}, {
		{ THUMB, .keep = GENMASK_ULL(63, 8), .size = 2 },
		{ THUMB, .keep = GENMASK_ULL(63, 16), .middle = 0xff00, .size = 3 },
	},
	NONE, NONE, NONE,
	[BT_ETM_FORM_32] = BOTH(ARM, LONG_32, .middle = 0x7f00),
	BOTH(THUMB, LONG_32, .middle = 0xff00),
	NONE,
	[BT_ETM_FORM_64] = BOTH(ARM, LONG_64, .middle = 0x7f00),
	BOTH(THUMB, LONG_64, .middle = 0xff00),
	NONE,
};
