// SPDX-License-Identifier: GPL-2.0
/* The files that run tracing and report on it. */
#include <linux/seq_file.h>

#include "control.h"
#include "error_log.h"
#include "fs.h"
#include "hw/caps.h"
#include "parse.h"
#include "stats.h"
#include "trace/counts.h"
#include "trace/cpu.h"
#include "trace/selftest.h"
#include "trace/session.h"

static int enable_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%d\n", bt_session_enabled());
	return 0;
}

static int enable_store(const char *text, const struct bt_control *control)
{
	bool on;
	int err = bt_control_switch(control, text, &on);

	if (err)
		return err;
	if (on)
		return bt_session_enable();
	bt_session_pause();
	return 0;
}

static int status_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%s\n", bt_session_status());
	return 0;
}

static int clear_store(const char *text, const struct bt_control *control)
{
	bt_session_clear();
	bt_fs_clear_window();
	return 0;
}

static int buffer_size_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%zu\n", bt_session_buffer_size() / SZ_1K);
	return 0;
}

static int buffer_size_store(const char *text, const struct bt_control *control)
{
	u64 kb;

	if (bt_parse_number(text, &kb) || !kb || kb > BT_TOPA_MAX_SIZE / SZ_1K)
		return bt_control_refuse(control, text, "a number of KiB, above 0 and up to 1 GiB");
	return bt_session_set_buffer_size(kb * SZ_1K);
}

static void show_decoder_errors(struct seq_file *m)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);
		const char *error = READ_ONCE(cpu->error);

		if (error)
			seq_printf(m, "# latest error on CPU %u: %s, at %pS\n", nr, error,
				   (void *)(unsigned long)READ_ONCE(cpu->error_ip));
	}
}

static int stats_show(struct seq_file *m, const struct bt_control *control)
{
	struct bt_stats stats;

	bt_session_collect();
	bt_stats_read(&stats);
	bt_stats_show(m, &stats);
	seq_printf(m, "records %u\nmax_records %u\nmemory_bytes %zu\n", bt_counts_records(),
		   bt_counts_capacity(), bt_session_memory());
	if (stats.of[BT_LOSS_NO_CODE] || stats.of[BT_LOSS_BAD_TRACE])
		show_decoder_errors(m);
	return 0;
}

static int caps_show(struct seq_file *m, const struct bt_control *control)
{
	bt_caps_show(m);
	return 0;
}

static int error_log_show(struct seq_file *m, const struct bt_control *control)
{
	bt_error_log_show(m);
	return 0;
}

static int error_log_store(const char *text, const struct bt_control *control)
{
	bt_error_log_clear();
	return 0;
}

static int selftest_show(struct seq_file *m, const struct bt_control *control)
{
	return bt_selftest_run(m);
}

static const struct bt_control controls[] = {
	{ "enable", enable_show, enable_store },
	{ "status", status_show },
	{ "clear", NULL, clear_store, .any_write = true },
	{ "buffer_size_kb", buffer_size_show, buffer_size_store },
	{ "stats", stats_show },
	{ "caps", caps_show },
	{ "error_log", error_log_show, error_log_store, .any_write = true },
	{ "selftest", selftest_show },
};

void bt_fs_add_controls(struct dentry *dir)
{
	bt_controls_add(dir, controls, ARRAY_SIZE(controls));
}
