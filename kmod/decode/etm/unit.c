// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/types.h>

#include "../../ild/arm/arm.h"
#include "unit.h"

#define CONFIGR_LOADS_P0	BIT(1)
#define CONFIGR_STORES_P0	BIT(2)
#define CONFIGR_COND		GENMASK(10, 8)
#define CONFIGR_RS		BIT(12)
#define CONFIGR_DATA		GENMASK(17, 16)
#define IDR0_TRCDATA		GENMASK(4, 3)
#define IDR0_TRCCOND		BIT(6)
#define IDR0_TRCCCI		BIT(7)
#define IDR0_QSUPP		GENMASK(16, 15)
#define IDR0_COMMOPT		BIT(29)
#define IDR0_COMMTRANS		BIT(30)
#define IDR1_VERSION		GENMASK(11, 4)
#define IDR2_CIDSIZE		GENMASK(9, 5)
#define IDR2_VMIDSIZE		GENMASK(14, 10)
#define IDR2_WFXMODE		BIT(31)
#define DEVARCH_ARCHVER		GENMASK(15, 12)
#define DEVARCH_REVISION	GENMASK(19, 16)
#define DEVARCH_PRESENT		BIT(20)

/* Versions are a hex digit each for major and minor. ETE 1.n counts as 5.n. */
#define ETM_V4			0x40
#define ETE			0x50

static unsigned int version_of(const struct bt_etm_regs *regs)
{
	if (!(regs->devarch & DEVARCH_PRESENT))
		return FIELD_GET(IDR1_VERSION, regs->idr1);
	return FIELD_GET(DEVARCH_ARCHVER, regs->devarch) << 4 |
	       FIELD_GET(DEVARCH_REVISION, regs->devarch);
}

static u16 features_of(const struct bt_etm_regs *regs, unsigned int version)
{
	u16 features = version >= ETE ? BT_ETM_ETE : BT_ETM_V4;

	if (regs->m_profile)
		features |= BT_ETM_M_PROFILE | (version >= ETM_V4 + 2 ? BT_ETM_CAN_FUNC_RET : 0);
	if (regs->configr & CONFIGR_RS)
		features |= BT_ETM_RETURN_STACK;
	if (!(regs->idr0 & IDR0_COMMOPT) || !(regs->idr0 & IDR0_TRCCCI))
		features |= BT_ETM_CYCLES_COMMIT;
	if (!(regs->idr0 & IDR0_COMMTRANS))
		features |= BT_ETM_START_IS_P0;
	if (version >= ETM_V4 + 3)
		features |= BT_ETM_CAN_IGNORE;
	if (version >= ETM_V4 + 6)
		features |= BT_ETM_CAN_MARK_TIME;
	if (version >= ETE + 3)
		features |= BT_ETM_CAN_INSTRUMENT;
	if (regs->idr0 & IDR0_QSUPP)
		features |= BT_ETM_CAN_Q;
	if ((regs->idr0 & IDR0_TRCCOND) && (regs->configr & CONFIGR_COND))
		features |= BT_ETM_CAN_COND;
	if ((regs->idr0 & IDR0_TRCDATA) && (regs->configr & CONFIGR_DATA))
		features |= BT_ETM_CAN_DATA;
	return features;
}

static u8 atom_traits_of(const struct bt_etm_regs *regs, unsigned int version)
{
	u8 traits = BT_ARM_ISB;

	if (version >= ETM_V4 + 3 && (regs->idr2 & IDR2_WFXMODE))
		traits |= BT_ARM_WAIT;
	if (version >= ETE)
		traits |= BT_ARM_TSTART;
	if (regs->configr & CONFIGR_LOADS_P0)
		traits |= BT_ARM_LOAD;
	if (regs->configr & CONFIGR_STORES_P0)
		traits |= BT_ARM_STORE;
	return traits;
}

int bt_etm_unit_init(struct bt_etm_unit *unit, const struct bt_etm_regs *regs)
{
	unsigned int version = version_of(regs);

	*unit = (struct bt_etm_unit){
		.max_depth = regs->idr8,
		.features = features_of(regs, version),
		.atom_traits = atom_traits_of(regs, version),
		.context_id_size = FIELD_GET(IDR2_CIDSIZE, regs->idr2),
		.vmid_size = FIELD_GET(IDR2_VMIDSIZE, regs->idr2),
	};
	if (version < ETM_V4 || version > ETE + 0xf)
		return -EINVAL;
	return unit->context_id_size > sizeof(u32) || unit->vmid_size > sizeof(u32) ? -EINVAL : 0;
}
