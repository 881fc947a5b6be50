# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Traces with nothing but an installed module and installed programs.
set -e
PATH=$PWD/bin:$PATH
insmod brtally.ko
brtally doctor
ptemu clear
brtally record -o /out/run -- dd if=/dev/zero of=/dev/null bs=1 count=123
ptemu edges >/out/edges
