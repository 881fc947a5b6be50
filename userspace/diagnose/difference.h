/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_DIAGNOSE_DIFFERENCE_H
#define BRTALLY_DIAGNOSE_DIFFERENCE_H

#include "table.h"

/* The rows of `brtally diff`. Each side must have a run. */
void bt_difference_show(struct bt_table *table);

#endif
