// SPDX-License-Identifier: GPL-2.0
/* The small files of the flight recorder. */
#include <linux/string.h>

#include "control.h"
#include "error_log.h"
#include "flight.h"
#include "flight/log.h"
#include "flight/spares.h"
#include "fs.h"
#include "history/history.h"
#include "parse.h"
#include "ring/feed.h"
#include "trace/session.h"

static int mode_show(struct seq_file *m, const struct bt_control *control)
{
	seq_puts(m, bt_flight_mode() ? "flight\n" : "count\n");
	return 0;
}

static int mode_store(const char *text, const struct bt_control *control)
{
	bool flight = !strcasecmp(text, "flight");

	if (!flight && strcasecmp(text, "count"))
		return bt_control_refuse(control, text, "count or flight");
	return bt_session_set_mode(flight);
}

static int log_lines_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%u\n", bt_log_lines);
	return 0;
}

static int log_lines_store(const char *text, const struct bt_control *control)
{
	u64 lines;

	if (bt_parse_number(text, &lines) || lines > BT_TAIL_MAX_LINES)
		return bt_control_refuse(control, text,
					 "a number up to " __stringify(BT_TAIL_MAX_LINES));
	WRITE_ONCE(bt_log_lines, lines);
	return 0;
}

static int marker_store(const char *text, const struct bt_control *control)
{
	if (strlen(text) >= BT_MAX_STRING)
		return bt_error(-E2BIG, "marker: the text may have %d bytes at most",
				BT_MAX_STRING - 1);
	bt_rings_mark(bt_session_cpus(), text);
	bt_feeds_mark(text);
	return 0;
}

/* The number of a window, or one of these. */
#define ALL_KEPT	0
#define PRESENT		U64_MAX

static u64 chosen = ALL_KEPT;

static unsigned int get_kept(struct bt_recording *recordings[BT_MAX_KEPT], u64 number)
{
	unsigned int nr, found = 0, i;

	bt_spares_collect();
	nr = bt_kept_get(recordings);
	for (i = 0; i < nr; i++) {
		if (number == ALL_KEPT || number == recordings[i]->stamp.number)
			recordings[found++] = recordings[i];
		else
			bt_recording_put(recordings[i]);
	}
	return found;
}

int bt_fs_get_windows(struct bt_recording *recordings[BT_MAX_KEPT])
{
	unsigned int nr = get_kept(recordings, chosen);

	if (nr)
		return nr;
	if (chosen != ALL_KEPT && chosen != PRESENT)
		return bt_error(-ENOENT, "window %llu is kept no longer; write all to window",
				chosen);
	recordings[0] = bt_recording_of_present();
	return recordings[0] ? 1 : -ENOMEM;
}

static int window_show(struct seq_file *m, const struct bt_control *control)
{
	struct bt_recording *recordings[BT_MAX_KEPT];
	unsigned int nr = get_kept(recordings, ALL_KEPT), i;

	if (chosen == ALL_KEPT || chosen == PRESENT)
		seq_puts(m, chosen == PRESENT ? "present\n" : "all\n");
	else
		seq_printf(m, "%llu\n", chosen);
	for (i = 0; i < nr; i++)
		bt_recording_show(m, recordings[i]);
	bt_recordings_put(recordings, nr);
	return 0;
}

static int window_store(const char *text, const struct bt_control *control)
{
	struct bt_recording *recordings[BT_MAX_KEPT];
	u64 number;

	if (!strcasecmp(text, "all")) {
		chosen = ALL_KEPT;
	} else if (!strcasecmp(text, "present")) {
		chosen = PRESENT;
	} else if (!bt_parse_number(text, &number) && number && get_kept(recordings, number)) {
		bt_recording_put(recordings[0]);
		chosen = number;
	} else {
		return bt_control_refuse(control, text,
					 "all, present or the number of a kept window");
	}
	return 0;
}

void bt_fs_clear_window(void)
{
	if (chosen != PRESENT)
		chosen = ALL_KEPT;
}

const struct bt_control bt_mode_control = { "mode", mode_show, mode_store };
const struct bt_control bt_log_lines_control = { "log_lines", log_lines_show, log_lines_store };

static const struct bt_control controls[] = {
	{ "marker", NULL, marker_store },
	{ "window", window_show, window_store },
};

void bt_fs_add_flight(struct dentry *dir, struct dentry *options)
{
	bt_controls_add(dir, &bt_mode_control, 1);
	bt_controls_add(dir, controls, ARRAY_SIZE(controls));
	bt_controls_add(options, &bt_log_lines_control, 1);
}
