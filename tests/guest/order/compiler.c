// SPDX-License-Identifier: GPL-2.0
/*
 * compiler [-O] [-p] FILE.ll: a real program to order, made of LLVM's libraries.
 * With -O it optimizes.
 * With -p it ends an interval after each of its steps, so that all runs have the same.
 */
#include <err.h>
#include <fcntl.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>
#include <unistd.h>

#define TRIPLE	"x86_64-pc-linux-gnu"

static int enable = -1;
static char *message;

static void end_step(const char *step, bool failed)
{
	if (failed)
		errx(1, "cannot %s: %s", step, message ?: "");
	if (enable >= 0 && (write(enable, "0", 1) != 1 || write(enable, "1", 1) != 1))
		err(1, "enable");
}

int main(int argc, char **argv)
{
	LLVMCodeGenOptLevel level = LLVMCodeGenLevelNone;
	LLVMTargetMachineRef machine;
	LLVMMemoryBufferRef buffer;
	LLVMModuleRef module;
	LLVMTargetRef target;
	int option;

	while ((option = getopt(argc, argv, "Op")) != -1) {
		if (option == 'O')
			level = LLVMCodeGenLevelDefault;
		if (option == 'p')
			enable = open("/sys/kernel/debug/brtally/enable", O_WRONLY);
	}
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();
	LLVMInitializeX86AsmParser();
	end_step("start", LLVMGetTargetFromTriple(TRIPLE, &target, &message));
	end_step("parse",
		 LLVMCreateMemoryBufferWithContentsOfFile(argv[argc - 1], &buffer, &message) ||
		 LLVMParseIRInContext(LLVMGetGlobalContext(), buffer, &module, &message) ||
		 LLVMVerifyModule(module, LLVMReturnStatusAction, &message));
	machine = LLVMCreateTargetMachine(target, TRIPLE, "", "", level, LLVMRelocPIC,
					  LLVMCodeModelDefault);
	if (level != LLVMCodeGenLevelNone)
		end_step("optimize", LLVMRunPasses(module, "default<O2>", machine,
						   LLVMCreatePassBuilderOptions()));
	end_step("write bitcode", !LLVMWriteBitcodeToMemoryBuffer(module));
	end_step("print", !LLVMPrintModuleToString(module));
	end_step("generate code",
		 LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message,
						     &buffer));
	return 0;
}
