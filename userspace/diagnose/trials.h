/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a reproducer again and again, and sorts its runs into good and bad ones. */
#ifndef BRTALLY_DIAGNOSE_TRIALS_H
#define BRTALLY_DIAGNOSE_TRIALS_H

#include "capture/recorder.h"
#include "contrast.h"
#include "kernel_log.h"
#include "source/lines.h"

struct bt_trials {
	char **command;
	u64 nr_wanted;
	const char *folder;		/* to keep the runs in, or NULL */
	struct bt_recorder_options options;
	struct bt_lines_options files;	/* the first run is checked against these */
	struct bt_kernel_log log;	/* not open */

	/* The results. */
	struct bt_contrast contrast;
	struct bt_capture failed;	/* the latest such run, if there is one */
	u64 nr_late;			/* failures that came when no run was traced */

	char *message;			/* that failed the present run */
};

/* A signal ends them early, and only the run that it met is lost. */
void bt_trials_run(struct bt_trials *trials);
void bt_trials_free(struct bt_trials *trials);

#endif
