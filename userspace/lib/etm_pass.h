/* SPDX-License-Identifier: GPL-2.0 */
/* Passes over a buffer of ETMv4 or ETE trace. */
#ifndef BRTALLY_LIB_ETM_PASS_H
#define BRTALLY_LIB_ETM_PASS_H

#include "pass.h"

void bt_etm_count(struct bt_pass *pass);
void bt_etm_list(struct bt_pass *pass);

#endif
