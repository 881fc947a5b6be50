/* SPDX-License-Identifier: GPL-2.0 */
/* A recording in the terms of snapshots. */
#ifndef BRTALLY_FLIGHT_DESCRIBE_H
#define BRTALLY_FLIGHT_DESCRIBE_H

#include "recording.h"
#include "snapshot/format.h"

/* These two are safe in any context. The second returns false if the CPU has not traced. */
void bt_describe_recording(struct brtally_recording *to, const struct bt_recording *recording);
bool bt_describe_track(struct brtally_window *to, const struct bt_recording *recording,
		       unsigned int nr);

/* Writes the code and the names of a recording that has been decoded once. Sleeps. */
void bt_write_image(struct seq_file *m, struct bt_recording *recording);

#endif
