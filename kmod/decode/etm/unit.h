/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace unit's registers say about the trace that it makes. */
#ifndef BRTALLY_DECODE_ETM_UNIT_H
#define BRTALLY_DECODE_ETM_UNIT_H

#include <linux/bits.h>
#include <linux/types.h>

/* The registers TRCCONFIGR, TRCIDRn and TRCDEVARCH, as they were while tracing. */
struct bt_etm_regs {
	u32 configr;
	u32 idr0, idr1, idr2, idr8;
	u32 devarch;		/* may be 0 for ETMv4 */
	bool m_profile;		/* the core is a Cortex-M */
};

#define BT_ETM_V4		BIT(0)
#define BT_ETM_ETE		BIT(1)
#define BT_ETM_M_PROFILE	BIT(2)
#define BT_ETM_RETURN_STACK	BIT(3)
#define BT_ETM_CYCLES_COMMIT	BIT(4)	/* cycle counts commit elements too */
#define BT_ETM_START_IS_P0	BIT(5)	/* the start of a transaction is one to commit */
/* Packets that not every unit has. */
#define BT_ETM_CAN_IGNORE	BIT(6)
#define BT_ETM_CAN_MARK_TIME	BIT(7)
#define BT_ETM_CAN_INSTRUMENT	BIT(8)
#define BT_ETM_CAN_Q		BIT(9)
#define BT_ETM_CAN_COND		BIT(10)
#define BT_ETM_CAN_DATA		BIT(11)
#define BT_ETM_CAN_FUNC_RET	BIT(12)

struct bt_etm_unit {
	u32 max_depth;		/* the most elements that wait for a commit */
	u16 features;		/* BT_ETM_* */
	u8 atom_traits;		/* BT_ARM_*: what has an atom though it is no branch */
	u8 context_id_size;	/* in bytes */
	u8 vmid_size;
};

/* Returns 0, or -EINVAL if @regs are not those of an ETMv4 or an ETE. */
int bt_etm_unit_init(struct bt_etm_unit *unit, const struct bt_etm_regs *regs);

#endif
