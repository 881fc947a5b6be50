// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdio.h>

#include "listing.h"

/* These are OpenCSD's names, to the letter, so that listings compare with its own and perf's. */
static const char *const names[] = {
	[BT_ETM_NOT_SYNC] = "I_NOT_SYNC",
	[BT_ETM_RESERVED] = "I_RESERVED",
	[BT_ETM_BAD_SEQUENCE] = "I_BAD_SEQUENCE",
	[BT_ETM_INCOMPLETE] = "I_INCOMPLETE_EOT",
	[BT_ETM_ASYNC] = "I_ASYNC",
	[BT_ETM_DISCARD] = "I_DISCARD",
	[BT_ETM_OVERFLOW] = "I_OVERFLOW",
	[BT_ETM_TRACE_INFO] = "I_TRACE_INFO",
	[BT_ETM_TRACE_ON] = "I_TRACE_ON",
	[BT_ETM_TIMESTAMP] = "I_TIMESTAMP",
	[BT_ETM_TS_MARKER] = "I_TS_MARKER",
	[BT_ETM_EXCEPTION] = "I_EXCEPT",
	[BT_ETM_PE_RESET] = "I_PE_RESET",
	[BT_ETM_EXCEPTION_RETURN] = "I_EXCEPT_RTN",
	[BT_ETM_FUNCTION_RETURN] = "I_FUNC_RET",
	[BT_ETM_INSTRUMENTATION] = "I_ITE",
	[BT_ETM_TRANSACTION_START] = "I_TRANS_ST",
	[BT_ETM_TRANSACTION_COMMIT] = "I_TRANS_COMMIT",
	[BT_ETM_TRANSACTION_FAIL] = "I_TRANS_FAIL",
	[BT_ETM_CYCLES_1] = "I_CCNT_F1",
	[BT_ETM_CYCLES_2] = "I_CCNT_F2",
	[BT_ETM_CYCLES_3] = "I_CCNT_F3",
	[BT_ETM_NUMBERED_SYNC] = "I_NUM_DS_MKR",
	[BT_ETM_UNNUMBERED_SYNC] = "I_UNNUM_DS_MKR",
	[BT_ETM_COMMIT] = "I_COMMIT",
	[BT_ETM_CANCEL_1] = "I_CANCEL_F1",
	[BT_ETM_CANCEL_1_MISPREDICT] = "I_CANCEL_F1_MISPRED",
	[BT_ETM_CANCEL_2] = "I_CANCEL_F2",
	[BT_ETM_CANCEL_3] = "I_CANCEL_F3",
	[BT_ETM_MISPREDICT] = "I_MISPREDICT",
	[BT_ETM_COND_1] = "I_COND_I_F1",
	[BT_ETM_COND_2] = "I_COND_I_F2",
	[BT_ETM_COND_3] = "I_COND_I_F3",
	[BT_ETM_COND_FLUSH] = "I_COND_FLUSH",
	[BT_ETM_RESULT_1] = "I_COND_RES_F1",
	[BT_ETM_RESULT_2] = "I_COND_RES_F2",
	[BT_ETM_RESULT_3] = "I_COND_RES_F3",
	[BT_ETM_RESULT_4] = "I_COND_RES_F4",
	[BT_ETM_IGNORE] = "I_IGNORE",
	[BT_ETM_EVENT] = "I_EVENT",
	[BT_ETM_CONTEXT] = "I_CTXT",
	[BT_ETM_Q] = "I_Q",
	[BT_ETM_CONTEXT_32] = "I_ADDR_CTXT_L_32IS0",
	[BT_ETM_CONTEXT_32_T32] = "I_ADDR_CTXT_L_32IS1",
	[BT_ETM_CONTEXT_64] = "I_ADDR_CTXT_L_64IS0",
	[BT_ETM_CONTEXT_64_T32] = "I_ADDR_CTXT_L_64IS1",
	[BT_ETM_TARGET_MATCH] = "I_ADDR_MATCH",
	[BT_ETM_TARGET_SHORT] = "I_ADDR_S_IS0",
	[BT_ETM_TARGET_SHORT_T32] = "I_ADDR_S_IS1",
	[BT_ETM_TARGET_32] = "I_ADDR_L_32IS0",
	[BT_ETM_TARGET_32_T32] = "I_ADDR_L_32IS1",
	[BT_ETM_TARGET_64] = "I_ADDR_L_64IS0",
	[BT_ETM_TARGET_64_T32] = "I_ADDR_L_64IS1",
	[BT_ETM_SOURCE_MATCH] = "I_SRC_ADDR_MATCH",
	[BT_ETM_SOURCE_SHORT] = "I_SRC_ADDR_S_IS0",
	[BT_ETM_SOURCE_SHORT_T32] = "I_SRC_ADDR_S_IS1",
	[BT_ETM_SOURCE_32] = "I_SCR_ADDR_L_32IS0",
	[BT_ETM_SOURCE_32_T32] = "I_SRC_ADDR_L_32IS1",
	[BT_ETM_SOURCE_64] = "I_SRC_ADDR_L_64IS0",
	[BT_ETM_SOURCE_64_T32] = "I_SRC_ADDR_L_64IS1",
	[BT_ETM_ATOMS_1] = "I_ATOM_F1",
	[BT_ETM_ATOMS_2] = "I_ATOM_F2",
	[BT_ETM_ATOMS_3] = "I_ATOM_F3",
	[BT_ETM_ATOMS_4] = "I_ATOM_F4",
	[BT_ETM_ATOMS_5] = "I_ATOM_F5",
	[BT_ETM_ATOMS_6] = "I_ATOM_F6",
};

static_assert(ARRAY_SIZE(names) == BT_ETM_NR_TYPES);

static void show_number(bool valid, const char *name, u32 number)
{
	if (valid)
		printf(" %s=%x", name, number);
}

static void show_context(const struct bt_etm_packet *packet)
{
	bt_list_flag(true, packet->context & BT_ETM_CONTEXT_SF ? "aarch64" : "aarch32");
	bt_list_flag(packet->context & BT_ETM_CONTEXT_NS, "ns");
	bt_list_flag(packet->context & BT_ETM_CONTEXT_NSE, "nse");
	show_number(packet->context & BT_ETM_CONTEXT_VMID, "vmid", packet->vmid);
	show_number(packet->context & BT_ETM_CONTEXT_ID, "cid", packet->context_id);
}

static void show_payload(const struct bt_etm_packet *packet)
{
	if (packet->has & BT_ETM_HAS_VALUE)
		printf(" %llx", packet->value);
	if (packet->has & BT_ETM_HAS_ADDRESS)
		printf(" %llx", packet->address & ~BT_ETM_T32_BIT);
	bt_list_flag(packet->address & BT_ETM_T32_BIT, "t32");
	if (packet->atoms)
		putchar(' ');
	for (u32 atoms = packet->atoms; atoms > 1; atoms >>= 1)
		putchar(atoms & 1 ? 'E' : 'N');
	show_number((packet->has & BT_ETM_HAS_CONTEXT) || packet->type == BT_ETM_INSTRUMENTATION,
		    "el", packet->context & BT_ETM_CONTEXT_EL);
	if (packet->has & BT_ETM_HAS_CONTEXT)
		show_context(packet);
	show_number(packet->has & BT_ETM_HAS_KEY, "key", packet->keys[0]);
	for (unsigned int i = 0; i < packet->nr_results; i++)
		printf(" key=%x result=%x", packet->keys[i], packet->results[i]);
	show_number(packet->has & BT_ETM_HAS_COUNT, "count", packet->count);
	show_number(packet->has & BT_ETM_HAS_COMMIT, "commit", packet->count);
	show_number(packet->has & BT_ETM_HAS_CANCEL, "cancel", packet->count);
	show_number(packet->has & BT_ETM_HAS_CYCLES, "cycles", packet->cycles);
	bt_list_flag(packet->has & BT_ETM_HAS_MISPREDICT, "mispredict");
	bt_list_flag(packet->has & BT_ETM_HAS_TARGET, "at-target");
}

void bt_list_etm_packet(struct bt_outcome *outcome, const struct bt_etm_packet *packet)
{
	const char *fault = bt_etm_fault(packet);

	bt_list_begin(outcome, packet->offset, names[packet->type]);
	show_payload(packet);
	bt_list_end();
	outcome->synced |= packet->type == BT_ETM_ASYNC;
	outcome->loss[BT_LOSS_OVERFLOW] += packet->type == BT_ETM_OVERFLOW;
	if (fault)
		bt_outcome_error(outcome, BT_LOSS_BAD_TRACE, fault, packet->offset, 0);
}
