/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a capture, one at a time. It grows in a private folder beside its path, which
 * goes away if the program dies or a signal ends it. These die and name the cause.
 */
#ifndef BRTALLY_CAPTURE_OUTPUT_H
#define BRTALLY_CAPTURE_OUTPUT_H

#include <stdio.h>

/* The name of a folder beside the capture @path, to free(). */
char *bt_output_name(const char *path, const char *suffix);

/* Dies unless @path is free, an empty folder or a capture. To begin does that too. */
void bt_output_check(const char *path);
void bt_output_begin(const char *path);

/* Several parts may be open. A failed write is reported when its part is closed. */
FILE *bt_output_open(const char *part);
void bt_output_close(FILE *file);

/* A whole part. */
void bt_output_text(const char *part, const char *text);

/* Puts the capture in its place, on the disk. One that was there moves to PATH.old. */
void bt_output_commit(void);

/* Removes the capture at @path, if there is one, but no other files. */
void bt_output_remove(const char *path);

#endif
