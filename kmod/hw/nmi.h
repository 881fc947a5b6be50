/* SPDX-License-Identifier: GPL-2.0 */
/* Calls that reach a CPU even while its interrupts are off. */
#ifndef BRTALLY_HW_NMI_H
#define BRTALLY_HW_NMI_H

/* Returns 0 or an errno. */
int bt_nmi_init(void (*function)(void));

/* No call may be on its way. */
void bt_nmi_exit(void);

/*
 * Makes the online CPU @nr run the function from an NMI, once for any number of calls
 * that are pending. It does not wait. Needs interrupts off; safe in NMI context.
 */
void bt_nmi_call(unsigned int nr);

#endif
