// SPDX-License-Identifier: GPL-2.0
/* brtally doctor: whether this machine can trace, and what to do if not. */
#include <fcntl.h>
#include <getopt.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/save.h"
#include "commands.h"
#include "lib/debugfs.h"
#include "lib/program.h"

#define PMU		"/sys/bus/event_source/devices/intel_pt"
#define EMULATOR	"trace in the emulator; see docs/emulator.md"

static const char usage[] =
	"Usage: brtally doctor\n"
	"Checks whether this machine can trace, and says what to do if not. It loads nothing\n"
	"and changes no setting. If the module is idle, it runs the module's selftest.\n"
	"\n"
	"Exit status: 0 it can trace, 1 failed, 2 bad usage, 3 it cannot trace.\n"
	"\n"
	"Examples:\n"
	"  sudo brtally doctor\n";

static bool passes(const char *finding)
{
	printf("ok    %s\n", finding);
	return true;
}

static bool fails(const char *finding, const char *remedy)
{
	printf("FAIL  %s\n      to do: %s\n", finding, remedy);
	return false;
}

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

/* A file that cannot be read has no text. */
static bool file_has(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *content = fd < 0 ? NULL : bt_read_to_end(fd, NULL);
	bool has = content && strstr(content, text);

	free(content);
	close(fd);
	return has;
}

static bool check_cpu(void)
{
	if (!file_has("/proc/cpuinfo", "GenuineIntel"))
		return fails("this is not an Intel CPU", "use one from Broadwell on, or " EMULATOR);
	if (exists(PMU))
		return passes("the CPU has Intel PT");
	if (file_has("/proc/cpuinfo", " intel_pt"))
		return fails("the CPU has Intel PT, but the kernel has not set it up",
			     "mount /sys; else PT lacks ToPA output or was busy at boot: see dmesg");
	if (file_has("/proc/cpuinfo", " hypervisor"))
		return fails("the hypervisor hides Intel PT", "use bare metal, or " EMULATOR);
	return fails("this CPU has no Intel PT", "use one from Broadwell on, or " EMULATOR);
}

static bool check_lockdown(void)
{
	static const char path[] = "/sys/kernel/security/lockdown";

	if (file_has(path, "[integrity]") || file_has(path, "[confidentiality]"))
		return fails("the kernel is locked down",
			     "boot without Secure Boot and lockdown=; signing the module is no help");
	return passes("no lockdown is in sight");
}

static bool check_ftrace(void)
{
	static const char path[] = "/proc/sys/kernel/ftrace_enabled";

	if (!exists(path))
		return fails("the kernel has no function tracer",
			     "boot a kernel with CONFIG_DYNAMIC_FTRACE and CONFIG_KPROBES");
	if (!file_has(path, "1"))
		return fails("ftrace is off, so changes to kernel text would go unseen",
			     "sysctl kernel.ftrace_enabled=1");
	return passes("ftrace is on");
}

static bool check_module(void)
{
	char index[256], headers[256], remedy[256];
	struct utsname system;

	if (exists("/sys/module/brtally/initstate"))
		return passes("the module is loaded");
	if (file_has("/proc/sys/kernel/modules_disabled", "1"))
		return fails("the kernel loads no more modules",
			     "reboot, and load brtally before kernel.modules_disabled is set");
	uname(&system);
	snprintf(index, sizeof(index), "/lib/modules/%s/modules.dep", system.release);
	snprintf(headers, sizeof(headers), "/lib/modules/%s/build/Makefile", system.release);
	if (file_has(index, "/brtally.ko"))
		return fails("the module is not loaded",
			     "modprobe brtally; if that fails, dmesg says why");
	if (exists(headers))
		return fails("the module is not installed for this kernel",
			     "install brtally-dkms, for Linux 6.1 to 6.12; see docs/reference/install.md");
	snprintf(remedy, sizeof(remedy), "install linux-headers-%s and brtally-dkms",
		 system.release);
	return fails("neither the module nor the headers of this kernel are installed", remedy);
}

static bool check_access(bool is_loaded)
{
	if (geteuid())
		return fails("only root can trace", "run brtally with sudo");
	if (!is_loaded || exists(BT_DEBUGFS))
		return passes("this is root");
	return fails(BT_DEBUGFS " is missing", "mount -t debugfs none /sys/kernel/debug");
}

static bool check_selftest(void)
{
	char *refusal, *result;
	bool passed;

	/* The lock lasts as long as the program. */
	if (flock(bt_debugfs_open("enable", O_RDONLY), LOCK_EX | LOCK_NB) ||
	    bt_module_is_tracing())
		return passes("the module is tracing now, so its selftest is left out");
	if (bt_module_is_in_flight())
		return passes("the module is in flight mode, so its selftest is left out");

	result = bt_debugfs_try_read("selftest", &refusal);
	if (!result)
		passed = fails(refusal, "remove that obstacle, and try again");
	else if (str_has_prefix(result, "pass\n"))
		passed = passes("the selftest traced a loop, and its counts are exact");
	else
		passed = fails("the selftest did not get its known counts",
			       "look up its reasons in docs/reference/files.md, or report these lines");
	if (result && !passed)
		fputs(strchrnul(result, '#'), stdout);
	free(result);
	free(refusal);
	return passed;
}

static bool examine(void)
{
	bool can_trace, is_loaded;

	/* Without the hardware, all other advice would be wasted. */
	if (!check_cpu())
		return false;
	can_trace = check_lockdown();
	can_trace &= check_ftrace();
	is_loaded = check_module();
	return check_access(is_loaded) && is_loaded && can_trace && check_selftest();
}

int bt_cmd_doctor(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	int option = bt_next_option(argc, argv, ":h", options);
	bool can_trace;

	if (option == 'h') {
		fputs(usage, stdout);
		return BT_EXIT_OK;
	}
	if (optind < argc)
		bt_die_usage("'%s' is one argument too many", argv[optind]);

	can_trace = examine();
	puts(can_trace ? "This machine can trace." : "This machine cannot trace as it is.");
	return can_trace ? BT_EXIT_OK : BT_EXIT_INEXACT;
}
