/* SPDX-License-Identifier: GPL-2.0 */
/* What its callers tell of each family of a contrast. */
#ifndef BRTALLY_DIAGNOSE_CALLERS_H
#define BRTALLY_DIAGNOSE_CALLERS_H

#include "contrast.h"

struct bt_standing {
	bool is_background;		/* it mostly runs for interrupts and housekeeping */
	bool reports;			/* it prints a message or a bug report */
	double lean[BT_NR_SIDES];	/* the most of any call that leads to it directly */
};

/* Returns one for each family, to free(). */
struct bt_standing *bt_callers_judge(const struct bt_contrast *contrast);

#endif
