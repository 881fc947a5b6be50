/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each is a main() whose argv[0] is its name, and returns an enum bt_exit. */
#ifndef BRTALLY_COMMANDS_H
#define BRTALLY_COMMANDS_H

int bt_cmd_annotate(int argc, char **argv);
int bt_cmd_blame(int argc, char **argv);
int bt_cmd_decode(int argc, char **argv);
int bt_cmd_diff(int argc, char **argv);
int bt_cmd_doctor(int argc, char **argv);
int bt_cmd_export(int argc, char **argv);
int bt_cmd_order(int argc, char **argv);
int bt_cmd_record(int argc, char **argv);
int bt_cmd_report(int argc, char **argv);
int bt_cmd_save(int argc, char **argv);
int bt_cmd_top(int argc, char **argv);
int bt_cmd_verify(int argc, char **argv);

#endif
