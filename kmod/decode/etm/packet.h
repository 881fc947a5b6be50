/* SPDX-License-Identifier: GPL-2.0 */
/* The byte stream of one ETMv4 or ETE trace unit to packets. */
#ifndef BRTALLY_DECODE_ETM_PACKET_H
#define BRTALLY_DECODE_ETM_PACKET_H

#include <linux/bits.h>
#include <linux/types.h>

#include "address.h"
#include "unit.h"

#define BT_ETM_MAX_PACKET	32

enum bt_etm_type {
	BT_ETM_NO_PACKET,

	/* Bytes that are no packet. */
	BT_ETM_NOT_SYNC,	/* all before the first A-sync; @value of them are not 0 */
	BT_ETM_RESERVED,	/* a header that this unit cannot send */
	BT_ETM_BAD_SEQUENCE,	/* a bad payload, or an A-sync cut the packet before short */
	BT_ETM_INCOMPLETE,	/* the stream ends in a packet */

	BT_ETM_ASYNC,
	BT_ETM_DISCARD,
	BT_ETM_OVERFLOW,
	BT_ETM_TRACE_INFO,	/* @value is the INFO field, and @cycles the threshold */
	BT_ETM_TRACE_ON,
	BT_ETM_TIMESTAMP,
	BT_ETM_TS_MARKER,
	BT_ETM_EXCEPTION,	/* @value is its type; its address is the next packet */
	BT_ETM_PE_RESET,
	BT_ETM_EXCEPTION_RETURN,
	BT_ETM_FUNCTION_RETURN,
	BT_ETM_INSTRUMENTATION,
	BT_ETM_TRANSACTION_START,
	BT_ETM_TRANSACTION_COMMIT,
	BT_ETM_TRANSACTION_FAIL,
	BT_ETM_CYCLES_1,
	BT_ETM_CYCLES_2,
	BT_ETM_CYCLES_3,
	BT_ETM_NUMBERED_SYNC,
	BT_ETM_UNNUMBERED_SYNC,
	BT_ETM_COMMIT,
	BT_ETM_CANCEL_1,
	BT_ETM_CANCEL_1_MISPREDICT,
	BT_ETM_CANCEL_2,
	BT_ETM_CANCEL_3,
	BT_ETM_MISPREDICT,
	BT_ETM_COND_1,
	BT_ETM_COND_2,
	BT_ETM_COND_3,
	BT_ETM_COND_FLUSH,
	BT_ETM_RESULT_1,
	BT_ETM_RESULT_2,
	BT_ETM_RESULT_3,
	BT_ETM_RESULT_4,
	BT_ETM_IGNORE,
	BT_ETM_EVENT,
	BT_ETM_CONTEXT,
	BT_ETM_Q,

	/* Target addresses. */
	BT_ETM_CONTEXT_32,
	BT_ETM_CONTEXT_32_T32,
	BT_ETM_CONTEXT_64,
	BT_ETM_CONTEXT_64_T32,
	BT_ETM_TARGET_MATCH,
	BT_ETM_TARGET_SHORT,
	BT_ETM_TARGET_SHORT_T32,
	BT_ETM_TARGET_32,
	BT_ETM_TARGET_32_T32,
	BT_ETM_TARGET_64,
	BT_ETM_TARGET_64_T32,

	BT_ETM_SOURCE_MATCH,
	BT_ETM_SOURCE_SHORT,
	BT_ETM_SOURCE_SHORT_T32,
	BT_ETM_SOURCE_32,
	BT_ETM_SOURCE_32_T32,
	BT_ETM_SOURCE_64,
	BT_ETM_SOURCE_64_T32,

	BT_ETM_ATOMS_1,
	BT_ETM_ATOMS_2,
	BT_ETM_ATOMS_3,
	BT_ETM_ATOMS_4,
	BT_ETM_ATOMS_5,
	BT_ETM_ATOMS_6,
	BT_ETM_NR_TYPES
};

/* Which members of a packet are valid. The others are 0. */
#define BT_ETM_HAS_VALUE	BIT(0)
#define BT_ETM_HAS_ADDRESS	BIT(1)
#define BT_ETM_HAS_CONTEXT	BIT(2)
#define BT_ETM_HAS_CYCLES	BIT(3)
#define BT_ETM_HAS_COMMIT	BIT(4)	/* these three are in @count */
#define BT_ETM_HAS_CANCEL	BIT(5)
#define BT_ETM_HAS_COUNT	BIT(6)	/* the instructions of a Q, or the depth of speculation */
#define BT_ETM_HAS_KEY		BIT(7)
#define BT_ETM_HAS_MISPREDICT	BIT(8)
#define BT_ETM_HAS_TARGET	BIT(9)	/* an exception struck at the target of a branch */

/* The information byte of a context. */
#define BT_ETM_CONTEXT_EL	GENMASK(1, 0)
#define BT_ETM_CONTEXT_NSE	BIT(3)
#define BT_ETM_CONTEXT_SF	BIT(4)	/* AArch64 */
#define BT_ETM_CONTEXT_NS	BIT(5)
#define BT_ETM_CONTEXT_VMID	BIT(6)
#define BT_ETM_CONTEXT_ID	BIT(7)

struct bt_etm_packet {
	u64 offset;		/* in the stream */
	u64 value;
	u64 address;		/* in full, with BT_ETM_T32_BIT */
	u32 atoms;		/* the oldest in bit 0, set if it is E; then a stop bit. Or 0 */
	u32 count;
	u32 cycles;
	u32 context_id;
	u32 vmid;
	u32 keys[2];
	u8 results[2];		/* of conditions, each with its key */
	u8 nr_results;
	u8 context;
	u16 has;		/* BT_ETM_HAS_* */
	u8 type;		/* enum bt_etm_type */
};

/* What packets are compressed against. */
struct bt_etm_state {
	struct bt_etm_history history;
	u64 timestamp;
	u32 threshold;		/* of cycle counts */
};

struct bt_etm_parser {
	struct bt_etm_state state;
	struct bt_etm_unit unit;
	u8 types[256];		/* by header */
};

void bt_etm_parser_init(struct bt_etm_parser *parser, const struct bt_etm_unit *unit);

/*
 * Parses the packet at @bytes, whose header is not 0. Returns its size, or 0 if it goes
 * on past @size, and then @parser is unchanged. So it is after bytes that are no packet.
 */
size_t bt_etm_parse(struct bt_etm_parser *parser, struct bt_etm_packet *packet, const u8 *bytes,
		    size_t size);

/* Headers from this one on are atom packets. This gives their @atoms. */
#define BT_ETM_FIRST_ATOMS	0xc0
extern const u32 bt_etm_atoms[0x100 - BT_ETM_FIRST_ATOMS];

/* The target address packets without a context have this header, plus their form. */
#define BT_ETM_FIRST_TARGET	0x90

#endif
