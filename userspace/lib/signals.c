// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "signals.h"

bool bt_signal_is_fatal(int number)
{
	struct sigaction action;

	switch (number) {
	case SIGKILL:
	case SIGSTOP:
	case SIGTSTP:
	case SIGTTIN:
	case SIGTTOU:
	case SIGCONT:
	case SIGCHLD:
	case SIGURG:
	case SIGWINCH:
		return false;
	default:
		return !sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN;
	}
}
