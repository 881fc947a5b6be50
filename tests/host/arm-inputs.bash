# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # for the tests that source this
# A small arm64 program, and its trace as a snapshot or a perf.data, in the working directory.

scripts/need-packages gcc-aarch64-linux-gnu

build_id=0102030405060708090a0b0c0d0e0f1011121314
code_offset=4096
# A-sync, trace info, trace on, 0x401000 with a context, EEN, EE, 0x40100c, E.
stream=000000000000000000000080010004820008400030fbdb9503f7
edges='401004 401000 2
401004 401008 1
401008 401010 1
401010 40100c 1'

make_program() {
	aarch64-linux-gnu-gcc -x assembler - -o prog -nostdlib -static -Wl,-e,main,-Ttext=0x401000 \
		-Wl,--build-id=0x$build_id <<-'END'
	.globl main
	main:	nop
		b.ne main
		bl leaf
		b main
	.size main, . - main
	leaf:	ret
	END
}

# Usage: frames ID HEX
# Prints them in hex. Each has the ID, and zeros pad the last.
frames() {
	local rest=$2 frame flags byte i

	while [ -n "$rest" ]; do
		frame=$(le 1 $((0x$1 * 2 + 1))) flags=0
		for ((i = 1; i < 15; i++)); do
			byte=$((0x0${rest::2})) rest=${rest:2}
			((i % 2)) || flags=$((flags | (byte & 1) << i / 2)) byte=$((byte & ~1))
			printf -v frame %s%02x "$frame" $byte
		done
		printf %s%02x "$frame" $flags
	done
}

# Usage: snapshot FORMAT HEX
# Makes the folder s afresh.
snapshot() {
	rm -rf s
	mkdir s
	cp prog s
	bytes "$2" >s/trace.bin
	printf '%s\n' '[snapshot]' version=1.0 '[device_list]' a=core.ini b=etm0.ini c=etm1.ini \
		'[trace]' metadata=trace.ini >s/snapshot.ini
	printf '%s\n' '[device]' name=core type=Cortex-A53 '[dump]' file=prog address=0x401000 \
		length=20 offset=$code_offset >s/core.ini
	for unit in 0 1; do
		printf '%s\n' '[device]' name=etm$unit type=ETM4.2 '[regs]' 'TRCCONFIGR(0x4)=1' \
			TRCTRACEIDR=0x1$unit TRCIDR0=0x28000ea1 TRCIDR1=0x4100f420 TRCIDR2=0x488 \
			>s/etm$unit.ini
	done
	printf '%s\n' '[trace_buffers]' buffers=b0 '[b0]' name=etb file=trace.bin format="$1" \
		'[source_buffers]' etm0=etb etm1=etb >s/trace.ini
}

# The rest print hex. The event has the type 8, and its records end with the CPU, which is 3.

# Usage: le SIZE NUMBER...
le() {
	local number i

	for number in "${@:2}"; do
		for ((i = 0; i < $1; i++)); do
			printf %02x $((number >> 8 * i & 255))
		done
	done
}

padded() {
	local hex=${1// /}

	while ((${#hex} % 16)); do
		hex+=00
	done
	printf %s "$hex"
}

# Usage: record TYPE BODY [MISC]
record() {
	local body
	body=$(padded "$2")
	printf %s "$(le 4 "$1")$(le 2 "${3:-0}" $((8 + ${#body} / 2)))$body"
}

# Usage: etm_info VERSION TRACE_ID [SNAPSHOT_MODE]
etm_info() {
	record 70 "$(le 8 3 "$1" 0x800000001 "${3:-0}" 0x4040404040404040 3) $( (($1)) && le 8 7)$(
		le 8 1 "0x$2" 0x28000ea1 0x4100f420 0x488 0 0)"
}

hw_id() {
	record 21 "$(le 8 "0x$1" 3)"
}

# Usage: mapping PATH [BUILD_ID]
mapping() {
	local id=${2:+14000000$2}

	record 10 "$(le 8 1 0x401000 4096 $code_offset) ${id:-$(le 8 0 0 0)} $(le 4 5 2) $(
		padded "$(printf '%s\0' "$1" | od -An -v -tx1 | tr -d ' \n')") $(le 8 3)" \
		$((${2:+0x4000 + }2))
}

# Usage: aux POSITION SIZE FLAGS
aux() {
	record 11 "$(le 8 "$@" 3)"
}

# Usage: auxtrace POSITION HEX
auxtrace() {
	local data
	data=$(padded "$2")
	printf %s "$(record 71 "$(le 8 $((${#data} / 2)) "$1" 0) $(le 4 0 1 3 0)")$data"
}

attr() {
	le 4 8 64
	le 8 0 0 128 0 $((1 << 18)) 0 0
}

# Usage: perf_data RECORDS...
# These make p/perf.data afresh.
perf_data() {
	local records=$*
	records=${records// /}
	perf_file "$(le 8 104 80 104 80 184 $((${#records} / 2)) 0 0 0 0 0 0) $(attr) $(le 8 0 0) $records"
}

perf_stream() {
	perf_file "$(le 8 16) $(record 64 "$(attr)") $*"
}

perf_file() {
	rm -rf p
	mkdir p
	{
		printf PERFILE2
		bytes "$1"
	} >p/perf.data
}
