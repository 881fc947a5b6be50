/* SPDX-License-Identifier: GPL-2.0 */
/* Arm's debug and trace snapshots, as OpenCSD reads them: snapshot.ini and what it names. */
#ifndef BRTALLY_LIB_SNAPSHOT_H
#define BRTALLY_LIB_SNAPSHOT_H

#include "trace.h"

/* Fills in a zeroed @trace, or dies. */
void bt_snapshot_load(struct bt_trace *trace, const char *folder);

#endif
