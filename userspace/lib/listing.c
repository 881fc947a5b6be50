// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "listing.h"
#include "program.h"

static void show_outcomes(const struct bt_pt_packet *packet)
{
	unsigned int i = packet->nr_bits;

	if (i)
		putchar(' ');
	while (i--)
		putchar(packet->payload >> i & 1 ? 'T' : 'N');
}

static void show_ip(const struct bt_pt_packet *packet)
{
	if (packet->ip_bytes)
		printf(" %llx ipbytes=%u", packet->payload, packet->ip_bytes);
	else
		fputs(" suppressed", stdout);
}

void bt_list_flag(bool set, const char *name)
{
	if (set)
		printf(" %s", name);
}

static void show_payload(const struct bt_pt_packet *packet)
{
	static const char *const widths[] = { "16-bit", "64-bit", "32-bit", "reserved" };
	u64 payload = packet->payload;

	switch (packet->type) {
	case BT_PT_PAD:
	case BT_PT_PSB:
	case BT_PT_PSBEND:
	case BT_PT_OVF:
	case BT_PT_STOP:
	case BT_PT_EXSTOP:
	case BT_PT_BEP:
		break;
	case BT_PT_TNT:
	case BT_PT_TNT_LONG:
		show_outcomes(packet);
		break;
	case BT_PT_TIP:
	case BT_PT_TIP_PGE:
	case BT_PT_TIP_PGD:
	case BT_PT_FUP:
		show_ip(packet);
		break;
	case BT_PT_MODE_EXEC:
		printf(" %s", widths[payload & (BT_PT_MODE_CS_L | BT_PT_MODE_CS_D)]);
		bt_list_flag(payload & BT_PT_MODE_IF, "if");
		break;
	case BT_PT_MODE_TSX:
		bt_list_flag(payload & BT_PT_MODE_IN_TX, "intx");
		bt_list_flag(payload & BT_PT_MODE_ABORT, "abort");
		break;
	case BT_PT_PIP:
		printf(" %llx", payload & ~BT_PT_PIP_NR);
		bt_list_flag(payload & BT_PT_PIP_NR, "nr");
		break;
	case BT_PT_TMA:
		printf(" ctc=%llx fc=%llx", payload & 0xffff, payload >> 24 & 0x1ff);
		break;
	default:
		printf(" %llx", payload);
	}
}

void bt_list_begin(const struct bt_outcome *outcome, u64 offset, const char *name)
{
	if (outcome->buffer && *outcome->buffer->name)
		printf("%s ", outcome->buffer->name);
	if (outcome->source)
		printf("%x ", outcome->source->id);
	printf("%08llx %s", offset, name);
}

void bt_list_end(void)
{
	putchar('\n');
	/* A listing can run to gigabytes, so give up at the first failed write. */
	if (ferror(stdout))
		bt_flush_output();
}

void bt_list_packet(struct bt_outcome *outcome, u64 offset, const struct bt_pt_packet *packet)
{
	bt_list_begin(outcome, offset, bt_pt_packet_name(packet->type));
	show_payload(packet);
	bt_list_flag(packet->has_fup, "fup");
	bt_list_end();
	outcome->loss[BT_LOSS_OVERFLOW] += packet->type == BT_PT_OVF;
}

void bt_list_bad_packet(struct bt_outcome *outcome, u64 offset)
{
	bt_list_begin(outcome, offset, "undecodable");
	bt_list_end();
	bt_outcome_error(outcome, BT_LOSS_BAD_TRACE, "bad packet", offset, 0);
}
