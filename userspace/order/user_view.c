// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "bits.h"
#include "kernel.h"
#include "lib/program.h"
#include "user.h"
#include "user_view.h"
#include "view/working_set.h"

/* Each piece stands in for a run of its function. */
static void show_file(struct seq_file *m, const struct bt_user_file *file)
{
	const struct bt_usage *usage = &file->usage;
	struct bt_profile profile = file->functions.profile;
	size_t words = bt_bits_words(usage->nr_intervals);
	struct bt_working_set view;

	profile.nr_records = usage->nr_pieces;
	profile.records = bt_need(calloc(usage->nr_pieces + 1, sizeof(*profile.records)));
	profile.ends = bt_need(calloc(usage->nr_pieces + 1, sizeof(*profile.ends)));
	if (bt_working_set_init(&view, &profile, usage->nr_intervals))
		bt_die("out of memory");
	for (size_t i = 0; i < usage->nr_pieces; i++) {
		const struct bt_piece *piece = &usage->pieces[i];

		if (piece->symbol == BT_NO_SYMBOL)
			continue;
		profile.records[i].kind = BT_RUN;
		profile.ends[i] = (struct bt_ends){ piece->symbol, piece->symbol };
		for (size_t n = 0; bt_bits_seek(piece->bits, words, &n); n++)
			bt_working_set_mark(&view, i, n);
	}
	bt_working_set_finish(&view);
	for (size_t row = 0; row < view.nr_rows; row++)
		bt_working_set_show_row(m, &view, row);
	bt_working_set_free(&view);
	free(profile.ends);
	free(profile.records);
}

static void show_files(struct seq_file *m, const struct bt_capture *capture,
		       struct bt_user_file *files, size_t nr)
{
	struct bt_timeline timeline;
	char *text;

	bt_timeline_read(&timeline, capture);
	if (!timeline.nr_intervals)
		return;
	seq_puts(m, "# user code, by function\n");
	bt_timeline_show(m, &timeline);
	for (size_t i = 0; i < nr; i++) {
		char *flaw = bt_user_file_load(&files[i], capture, NULL);

		if (flaw)
			seq_printf(m, "# left out: %s\n", bt_tame(flaw, ""));
		free(flaw);
	}
	text = bt_capture_text(capture, "working_set");
	bt_user_files_use(files, nr, capture, &timeline, bt_kernel_columns(text ?: ""));
	free(text);
	for (size_t i = 0; i < nr; i++) {
		if (files[i].functions.nr)
			show_file(m, &files[i]);
		bt_user_file_unload(&files[i]);
	}
}

void bt_user_working_set_show(struct seq_file *m, const struct bt_capture *capture)
{
	size_t nr;
	struct bt_user_file *files = bt_user_files(capture, &nr);

	if (nr)
		show_files(m, capture, files, nr);
	free(files);
}
