/* SPDX-License-Identifier: GPL-2.0 */
/* perf.data with an AUX area of Intel PT or CoreSight trace, from perf or simpleperf. */
#ifndef BRTALLY_LIB_PERF_H
#define BRTALLY_LIB_PERF_H

#include "trace.h"

/*
 * Fills in a zeroed @trace, or dies. A folder holds the file as "data", and perhaps the
 * kernel's code in "kcore_dir". @symfs is as for bt_trace_open().
 */
void bt_perf_load(struct bt_trace *trace, const char *path, bool is_folder, const char *symfs);

#endif
