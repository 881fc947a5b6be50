// SPDX-License-Identifier: GPL-2.0
#include <linux/workqueue.h>

#include "crash.h"
#include "kept.h"

static DEFINE_MUTEX(kept_mutex);	/* guards the list */
static LIST_HEAD(kept);

unsigned int bt_kept_get(struct bt_recording *recordings[BT_MAX_KEPT])
{
	struct bt_recording *recording;
	unsigned int nr = 0;

	mutex_lock(&kept_mutex);
	list_for_each_entry(recording, &kept, node) {
		kref_get(&recording->refs);
		recordings[nr++] = recording;
	}
	mutex_unlock(&kept_mutex);
	return nr;
}

/* After a failure, the first reader tries again. */
void bt_kept_seal(void)
{
	struct bt_recording *recordings[BT_MAX_KEPT];
	unsigned int nr = bt_kept_get(recordings), i;

	for (i = 0; i < nr; i++) {
		bt_recording_seal(recordings[i]);
		bt_recording_put(recordings[i]);
	}
}

static void seal_all(struct work_struct *work)
{
	bt_kept_seal();
}

static DECLARE_WORK(sealer, seal_all);

static void drop(struct bt_recording *recording)
{
	bt_crash_withdraw(recording);
	list_del(&recording->node);
	WRITE_ONCE(recording->dropped, true);
	bt_recording_put(recording);
}

static bool is_fatal(const struct bt_recording *recording)
{
	return recording->stamp.severity != BT_SURVIVABLE;
}

void bt_kept_add(struct bt_recording *recording)
{
	struct bt_recording *other, *next;
	unsigned int alike = 0;

	mutex_lock(&kept_mutex);
	list_for_each_entry_safe(other, next, &kept, node)
		if (is_fatal(other) == is_fatal(recording) && alike++)
			drop(other);
	list_add_tail(&recording->node, &kept);
	bt_crash_publish(recording);
	mutex_unlock(&kept_mutex);
	queue_work(system_unbound_wq, &sealer);
}

void bt_kept_flush(void)
{
	flush_work(&sealer);
}

void bt_kept_clear(void)
{
	struct bt_recording *recording, *next;

	mutex_lock(&kept_mutex);
	list_for_each_entry_safe(recording, next, &kept, node)
		drop(recording);
	mutex_unlock(&kept_mutex);
}

size_t bt_kept_memory(void)
{
	const struct bt_recording *recording;
	size_t bytes = 0;

	mutex_lock(&kept_mutex);
	list_for_each_entry(recording, &kept, node)
		bytes += bt_recording_memory(recording);
	mutex_unlock(&kept_mutex);
	return bytes;
}
