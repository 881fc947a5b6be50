// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>
#include <linux/string.h>

#include "error_log.h"
#include "tracepoint.h"

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct bt_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->attached = tracepoint;
}

int bt_probe_attach(struct bt_probe *probe)
{
	int err;

	if (probe->attached)
		return 0;
	for_each_kernel_tracepoint(match_name, probe);
	if (!probe->attached)
		return -ENOENT;
	err = tracepoint_probe_register(probe->attached, probe->function, NULL);
	if (err)
		probe->attached = NULL;
	return err;
}

void bt_probe_detach(struct bt_probe *probe)
{
	if (!probe->attached)
		return;
	tracepoint_probe_unregister(probe->attached, probe->function, NULL);
	tracepoint_synchronize_unregister();
	probe->attached = NULL;
}

int bt_probes_attach(struct bt_probe *probe, size_t nr, const char *file)
{
	for (; nr--; probe++) {
		int err = bt_probe_attach(probe);

		if (err)
			return bt_error(err, "%s: cannot use the %s tracepoint: %pe", file,
					probe->name, ERR_PTR(err));
	}
	return 0;
}

void bt_probes_detach(struct bt_probe *probe, size_t nr)
{
	while (nr--)
		bt_probe_detach(probe++);
}
