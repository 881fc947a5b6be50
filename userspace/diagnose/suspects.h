/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_DIAGNOSE_SUSPECTS_H
#define BRTALLY_DIAGNOSE_SUSPECTS_H

#include "table.h"

/* The rows of `brtally blame`: ways by how well they predict a bad run. Each side must have one. */
void bt_suspects_show(struct bt_table *table);

#endif
