// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "activity.h"
#include "counts.h"
#include "cpu.h"
#include "error_log.h"
#include "flight/kept.h"
#include "flight/recorder.h"
#include "flight/spares.h"
#include "interval.h"
#include "scope/gate.h"
#include "scope/scope.h"
#include "service.h"
#include "session.h"
#include "stats.h"
#include "text/hooks.h"
#include "trigger/trigger.h"

DEFINE_MUTEX(bt_session_mutex);	/* see session.h */

static bool set_up;	/* the first enable has allocated and registered all that stays */
static enum cpuhp_state hotplug_state;

/* Writers also hold cpus_read_lock(), so hotplug callbacks may read these. */
static bool enabled, changing;
static struct cpumask chosen_cpus;
static enum { AWAKE, SLEEPING, REBOOTING } machine;
static size_t buffer_size = SZ_4M;

static bool is_running(void)
{
	return enabled && !changing && machine == AWAKE;
}

/* Hotplug callbacks exclude the other callers, which hold bt_session_mutex. */
static const struct cpumask *traced_among(const struct cpumask *cpus)
{
	static struct cpumask traced;

	cpumask_and(&traced, cpus, &chosen_cpus);
	return &traced;
}

static void start(const struct cpumask *cpus)
{
	if (!is_running())
		return;
	if (bt_hooks_missing())
		bt_stat_add(BT_LOSS_TEXT, 1);
	bt_service_start(traced_among(cpus));
}

static void stop(const struct cpumask *cpus)
{
	if (is_running())
		bt_service_stop(traced_among(cpus));
}

static int claim(const struct cpumask *cpus)
{
	unsigned int nr;

	for_each_cpu_and(nr, cpus, cpu_online_mask) {
		int err = bt_cpu_claim(nr, buffer_size);

		if (err)
			return err;
	}
	return 0;
}

static void release_all_but(const struct cpumask *cpus)
{
	unsigned int nr;

	for_each_online_cpu(nr)
		if (!cpumask_test_cpu(nr, cpus))
			bt_cpu_release(nr);
}

static int cpu_came_online(unsigned int nr)
{
	if (!enabled || !cpumask_test_cpu(nr, &chosen_cpus))
		return 0;
	/* A failure shows as a loss when the CPU is started; it must not keep it offline. */
	bt_cpu_claim(nr, buffer_size);
	bt_stat_add(BT_STAT_HOTPLUGS, is_running());
	start(cpumask_of(nr));
	return 0;
}

static int cpu_going_offline(unsigned int nr)
{
	if (!cpumask_test_cpu(nr, &chosen_cpus))
		return 0;
	bt_stat_add(BT_STAT_HOTPLUGS, is_running());
	stop(cpumask_of(nr));
	bt_cpu_release(nr);
	return 0;
}

/* Nothing saves the unit's state over a sleep, and a new kernel owns our buffers. */
static int set_machine_state(unsigned int state)
{
	mutex_lock(&bt_session_mutex);
	cpus_read_lock();
	if (state != machine && machine != REBOOTING) {
		bt_stat_add(BT_STAT_SUSPENDS, is_running());
		stop(cpu_online_mask);
		machine = state;
		start(cpu_online_mask);
	}
	cpus_read_unlock();
	mutex_unlock(&bt_session_mutex);
	return NOTIFY_OK;
}

static int on_power_event(struct notifier_block *nb, unsigned long event, void *unused)
{
	bool sleeping = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			event == PM_RESTORE_PREPARE;

	return set_machine_state(sleeping ? SLEEPING : AWAKE);
}

static int on_reboot(struct notifier_block *nb, unsigned long event, void *unused)
{
	return set_machine_state(REBOOTING);
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

/* The notifiers take bt_session_mutex, so they cannot be registered under it. */
int __init bt_session_init(void)
{
	int err;

	cpumask_copy(&chosen_cpus, cpu_possible_mask);
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					cpu_came_online, cpu_going_offline);
	if (err < 0)
		return err;
	hotplug_state = err;
	register_pm_notifier(&power_notifier);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

static int set_up_once(void)
{
	int err;

	if (set_up)
		return 0;
	err = bt_counts_init();
	if (err)
		return bt_error(err, "no memory for the count table");
	err = bt_service_init();
	if (err) {
		bt_counts_exit();
		return bt_error(err, "cannot start the decoder threads: %pe", ERR_PTR(err));
	}
	set_up = true;
	return 0;
}

/* On failure, leaves no trace of the attempt in the counts. */
static int start_or_undo(void)
{
	struct bt_stats before, after;

	bt_stats_read(&before);
	enabled = true;
	start(cpu_online_mask);
	bt_stats_read(&after);
	if (after.of[BT_LOSS_HARDWARE] == before.of[BT_LOSS_HARDWARE])
		return 0;

	bt_counts_divert(NULL, false);
	stop(cpu_online_mask);
	enabled = false;
	bt_counts_divert(NULL, true);
	bt_stats_set(&before);
	return bt_error(-EIO,
			"the trace unit refused to start, or reported an error; a hypervisor may be in the way");
}

static size_t cpus_memory(void)
{
	size_t bytes = 0;
	unsigned int nr;

	for_each_possible_cpu(nr)
		bytes += bt_cpu_memory(nr);
	return bytes;
}

static void thaw(void)
{
	if (!bt_recorder_frozen_by())
		return;
	bt_recorder_arm(false);
	cpus_read_lock();
	stop(cpu_online_mask);
	bt_recorder_thaw();
	start(cpu_online_mask);
	cpus_read_unlock();
	bt_recorder_arm(true);
}

int bt_session_enable(void)
{
	size_t memory;
	int err;

	lockdep_assert_held(&bt_session_mutex);
	if (enabled) {
		thaw();
		return 0;
	}
	err = set_up_once() ?: bt_recorder_prepare();
	if (err)
		return err;
	bt_hooks_attach();
	bt_triggers_apply();
	bt_scope_begin();
	bt_gate_reset();

	cpus_read_lock();
	memory = cpus_memory();
	err = claim(&chosen_cpus) ?: start_or_undo();
	if (err) {
		release_all_but(cpu_none_mask);
		if (cpus_memory() != memory)
			bt_cpus_free();
	}
	cpus_read_unlock();
	if (err) {
		bt_scope_end();
		return err;
	}
	bt_gate_allow(true);
	if (!bt_flight_mode() && !bt_plan.is_trial)
		bt_intervals_start();
	bt_recorder_arm(true);
	return 0;
}

void bt_session_pause(void)
{
	lockdep_assert_held(&bt_session_mutex);
	if (!enabled)
		return;
	bt_recorder_arm(false);
	bt_gate_allow(false);
	cpus_read_lock();
	stop(cpu_online_mask);
	enabled = false;
	release_all_but(cpu_none_mask);
	cpus_read_unlock();
	bt_scope_end();
	bt_intervals_stop();
	bt_recorder_thaw();
}

/* The flight recorder has two spares for each ring. */
static int check_memory(const char *file, size_t size, bool flight)
{
	unsigned int buffers = num_online_cpus() * (flight ? 3 : 1);

	if (size / PAGE_SIZE * buffers <= totalram_pages() / 2)
		return 0;
	return bt_error(-ENOMEM, "%s: %u buffers of %zu KiB would take over half the memory", file,
			buffers, size / SZ_1K);
}

static int switch_mode(bool flight, bool enable)
{
	bt_session_pause();
	cpus_read_lock();
	bt_cpus_free();
	cpus_read_unlock();
	bt_recorder_set_mode(flight);
	bt_triggers_apply();
	return enable ? bt_session_enable() : 0;
}

int bt_session_set_mode(bool flight)
{
	bool was_enabled = enabled;
	int err;

	if (flight == bt_flight_mode())
		return 0;
	err = check_memory("mode", buffer_size, flight);
	if (err)
		return err;
	err = switch_mode(flight, was_enabled);
	if (err)
		switch_mode(!flight, was_enabled);
	return err;
}

void bt_session_begin_change(void)
{
	struct bt_stats stats;

	lockdep_assert_held(&bt_session_mutex);
	cpus_read_lock();
	stop(cpu_online_mask);
	changing = true;
	cpus_read_unlock();
	if (enabled)
		bt_scope_end();
	bt_stats_read(&stats);
	bt_stat_add(BT_STAT_SCOPE_CHANGES, !!stats.of[BT_STAT_TRACE_BYTES]);
}

void bt_session_end_change(void)
{
	if (enabled)
		bt_scope_begin();
	cpus_read_lock();
	changing = false;
	start(cpu_online_mask);
	cpus_read_unlock();
}

int bt_session_set_cpus(const struct cpumask *cpus)
{
	static struct cpumask added;
	int err = 0;

	if (cpumask_equal(cpus, &chosen_cpus))
		return 0;
	bt_session_begin_change();
	cpus_read_lock();
	if (enabled && cpumask_andnot(&added, cpus, &chosen_cpus))
		err = claim(&added);
	if (!err)
		cpumask_copy(&chosen_cpus, cpus);
	release_all_but(&chosen_cpus);
	cpus_read_unlock();
	bt_session_end_change();
	return err;
}

const struct cpumask *bt_session_cpus(void)
{
	return &chosen_cpus;
}

bool bt_session_enabled(void)
{
	return enabled;
}

static const char *state_of_tracing(void)
{
	unsigned int nr;

	if (is_running()) {
		for_each_cpu_and(nr, &chosen_cpus, cpu_online_mask)
			if (READ_ONCE(per_cpu_ptr(&bt_cpus, nr)->at_trace_stop))
				return "running (but a CPU has stopped in a TraceStop range)";
		return bt_gate_is_open() ? "running" : "running (waiting for brtally_start)";
	}
	if (enabled)
		return "paused (the machine is suspending or shutting down)";
	return set_up ? "paused (enable is 0)" : "paused (never enabled)";
}

const char *bt_session_status(void)
{
	static char text[BT_CAUSE_SIZE * 3];
	struct bt_recording *kept[BT_MAX_KEPT];
	unsigned int nr;
	int length;

	if (bt_recorder_frozen_by())
		length = scnprintf(text, sizeof(text), "frozen (%s)", bt_recorder_frozen_by());
	else
		length = scnprintf(text, sizeof(text), "%s", state_of_tracing());
	bt_spares_collect();
	nr = bt_kept_get(kept);
	if (nr)
		scnprintf(text + length, sizeof(text) - length, "; kept window %u: %s",
			  kept[nr - 1]->stamp.number, kept[nr - 1]->stamp.cause);
	bt_recordings_put(kept, nr);
	return text;
}

/* Stopping gives every CPU a fresh sync point, so that no loss straddles the clear. */
void bt_session_clear(void)
{
	static const struct bt_stats zero;

	bt_recorder_arm(false);
	cpus_read_lock();
	stop(cpu_online_mask);
	bt_recorder_clear();
	bt_counts_clear();
	bt_stats_set(&zero);
	bt_gate_clear();
	bt_intervals_clear();
	start(cpu_online_mask);
	cpus_read_unlock();
	bt_recorder_arm(enabled);
}

void bt_session_collect(void)
{
	bt_service_drain(BT_DRAIN_FLUSH | BT_DRAIN_MAY_SLEEP);
}

int bt_session_set_buffer_size(size_t size)
{
	size = bt_topa_round_size(size);
	if (size == buffer_size)
		return 0;
	if (enabled)
		return bt_error(-EBUSY, "buffer_size_kb: write 0 to enable first");
	if (check_memory("buffer_size_kb", size, bt_flight_mode()))
		return -ENOMEM;
	cpus_read_lock();
	buffer_size = size;
	bt_cpus_free();
	cpus_read_unlock();
	return 0;
}

size_t bt_session_buffer_size(void)
{
	return buffer_size;
}

void bt_session_apply_options(void)
{
	cpus_read_lock();
	bt_service_apply_options();
	cpus_read_unlock();
}

size_t bt_session_memory(void)
{
	size_t bytes;

	cpus_read_lock();
	bytes = bt_counts_memory() + cpus_memory() + bt_recorder_memory();
	cpus_read_unlock();
	return bytes + bt_activity_memory();
}

void bt_session_exit(void)
{
	mutex_lock(&bt_session_mutex);
	bt_session_pause();
	bt_scope_exit();
	bt_hooks_detach();
	mutex_unlock(&bt_session_mutex);

	bt_intervals_exit();
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	if (!set_up)
		return;
	bt_service_exit();
	bt_cpus_free();
	bt_recorder_exit();
	bt_counts_exit();
}
