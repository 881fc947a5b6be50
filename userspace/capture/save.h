/* SPDX-License-Identifier: GPL-2.0 */
/* Puts what the module holds into the capture that is being written; see output.h. */
#ifndef BRTALLY_CAPTURE_SAVE_H
#define BRTALLY_CAPTURE_SAVE_H

#include <linux/types.h>
#include <stdio.h>

/* Writes the snapshot, the settings and the texts. Returns the verdict's line, to free(). */
char *bt_save_module(void);

/* Opens the part "info" with its first lines. Add more, and close it. */
FILE *bt_save_info(void);
/* The same for another kernel. @when is 0 if it is not known. */
FILE *bt_save_info_of(const char *release, time_t when);

/* Tells the user of a new capture, whose comments start with @verdict. */
void bt_save_announce(const char *path, const char *verdict);

/* Does all of `brtally save`, from bt_output_begin() on. Returns as bt_save_module() does. */
char *bt_save_capture(const char *path);

bool bt_module_has_counts(void);
bool bt_module_has_kept_windows(void);

/* Whether the module has counts, trace or a kept window, which `clear` would destroy. */
bool bt_module_has_results(void);

bool bt_module_is_in_flight(void);
bool bt_module_is_tracing(void);

#endif
