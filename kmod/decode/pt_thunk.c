// SPDX-License-Identifier: GPL-2.0
/* Keeps the site that entered a thunk while an interrupt is served. */
#include <linux/types.h>

#include "pt_walk.h"

void bt_pt_forget_sites(struct bt_pt *pt)
{
	for (unsigned int i = 0; i < pt->nr_parked; i++) {
		pt->parked[i].site = 0;
		pt->parked[i].flags = BT_PLACE_IN_THUNK;
	}
}

static void remove_parked(struct bt_pt *pt, unsigned int i)
{
	for (pt->nr_parked--; i < pt->nr_parked; i++)
		pt->parked[i] = pt->parked[i + 1];
}

void bt_pt_park(struct bt_pt *pt, const struct bt_place *place)
{
	if (pt->nr_parked == BT_PT_MAX_PARKED)
		remove_parked(pt, 0);
	pt->parked[pt->nr_parked++] = *place;
	/* A task switch can happen outside the IP filter, or while user code alone is traced. */
	if (pt->config.nr_ranges || place->space)
		bt_pt_forget_sites(pt);
}

void bt_pt_unpark(struct bt_pt *pt, struct bt_place *place)
{
	for (unsigned int i = pt->nr_parked; i--;) {
		if (pt->parked[i].ip == place->ip) {
			place->site = pt->parked[i].site;
			place->flags |= pt->parked[i].flags & ~BT_PLACE_SCOPE;
			remove_parked(pt, i);
			return;
		}
	}
}
