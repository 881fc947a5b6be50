// SPDX-License-Identifier: GPL-2.0
#include "counted.h"
#include "flight.h"
#include "flight/profile.h"
#include "scope/scope.h"
#include "text/hooks.h"
#include "trace/counts.h"
#include "trace/session.h"
#include "view/verdict.h"

static struct bt_recording *latest(const struct bt_counted *counted)
{
	return counted->recordings[counted->nr_recordings - 1];
}

static int read_counts(struct bt_counted *counted, bool named)
{
	int err;

	bt_session_collect();
	err = bt_counts_snapshot(&counted->profile, named);
	/* After the counts, so that no loss in them is missed. */
	bt_stats_read(&counted->stats);
	return err;
}

static int count_window(struct bt_counted *counted)
{
	int nr = bt_fs_get_windows(counted->recordings);

	if (nr < 0)
		return nr;
	counted->nr_recordings = nr;
	/* A window has losses of its own. */
	bt_stats_read(&counted->stats);
	memset(counted->stats.of, 0, BT_NR_LOSSES * sizeof(*counted->stats.of));
	return bt_recording_seal(latest(counted)) ?:
	       bt_recording_profile(latest(counted), &counted->profile, counted->stats.of);
}

int bt_counted_take(struct bt_counted *counted, bool named)
{
	int err = bt_flight_mode() ? count_window(counted) : read_counts(counted, named);

	counted->missing_hook = bt_hooks_missing();
	return err;
}

void bt_counted_drop(struct bt_counted *counted)
{
	bt_counts_free_snapshot(&counted->profile);
	bt_recordings_put(counted->recordings, counted->nr_recordings);
	counted->nr_recordings = 0;
}

void bt_counted_show(struct seq_file *m, const struct bt_counted *counted)
{
	const u64 *stats = counted->stats.of;

	bt_verdict_show(m, stats);
	if (stats[BT_LOSS_TEXT] && counted->missing_hook)
		seq_printf(m, "# cannot watch %s(); are ftrace and kprobes enabled?\n",
			   counted->missing_hook);
	if (counted->nr_recordings)
		bt_recording_show(m, latest(counted));
	mutex_lock(&bt_session_mutex);
	bt_scope_show(m);
	mutex_unlock(&bt_session_mutex);
	if (stats[BT_STAT_SCOPE_CHANGES])
		seq_printf(m, "# some counts are from before the latest %llu changes of settings\n",
			   stats[BT_STAT_SCOPE_CHANGES]);
	if (stats[BT_STAT_HOTPLUGS] || stats[BT_STAT_SUSPENDS])
		seq_printf(m, "# out of scope: %llu times a CPU went offline or online, %llu times the machine slept\n",
			   stats[BT_STAT_HOTPLUGS], stats[BT_STAT_SUSPENDS]);
	seq_printf(m, "# waited for the decoder: %llu us\n",
		   stats[BT_STAT_WAIT_NS] / NSEC_PER_USEC);
}
