/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on the kernel's own tracepoints, most of which it does not export. */
#ifndef BRTALLY_HOOK_TRACEPOINT_H
#define BRTALLY_HOOK_TRACEPOINT_H

#include <linux/tracepoint.h>

struct bt_probe {
	const char *name;
	void *function;			/* its first argument is an unused pointer */
	struct tracepoint *attached;
};

/* The caller serializes the calls on a probe. They sleep, and must not nest in cpus_read_lock(). */

/* Does nothing to one that is attached. Returns 0, -ENOENT without that tracepoint, or -ENOMEM. */
int bt_probe_attach(struct bt_probe *probe);

/* Does nothing to one that is not attached. The function does not run after this. */
void bt_probe_detach(struct bt_probe *probe);

/* The same for an array. The error log blames the setting @file for a failure. */
int bt_probes_attach(struct bt_probe *probes, size_t nr, const char *file);
void bt_probes_detach(struct bt_probe *probes, size_t nr);

#endif
