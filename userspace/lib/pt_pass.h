/* SPDX-License-Identifier: GPL-2.0 */
/* Passes over a buffer of Intel PT that need no code. */
#ifndef BRTALLY_LIB_PT_PASS_H
#define BRTALLY_LIB_PT_PASS_H

#include "pass.h"

void bt_pt_list(struct bt_pass *pass);

/*
 * Decoders begin at a sync point and take no notice of what precedes it, at the start
 * and after each gap. This counts a loss where that is more than padding.
 */
void bt_pt_check_start(const struct bt_buffer *buffer, struct bt_outcome *outcome);

#endif
