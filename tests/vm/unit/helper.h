/* SPDX-License-Identifier: GPL-2.0 */
/* What translated code calls.  QEMU includes this several times, so it has no guard. */

/* Starts each watched block. */
DEF_HELPER_FLAGS_2(bt_block, TCG_CALL_NO_WG, void, env, ptr)
/* These come just before their instruction, whose offset in the block is the last argument. */
DEF_HELPER_FLAGS_4(bt_ptwrite, TCG_CALL_NO_RWG, void, env, tl, i32, i32)
DEF_HELPER_FLAGS_2(bt_halt, TCG_CALL_NO_RWG, void, env, i32)
/* These are in every block, watched or not. */
DEF_HELPER_FLAGS_1(bt_pause, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(bt_task_switch, TCG_CALL_NO_RWG, void, env)
