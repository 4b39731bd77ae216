#!/usr/bin/env python3
"""Finds NVIDIA machine code that uses a register while a slow instruction still has it.

The card does not track such instructions itself. The assembler gives each a counter, and marks
the later instructions that must wait for it. The ptxas of CUDA 12.9 and 13.0 can lose that mark.

usage: cuobjdump -sass PROGRAM | scripts/check_waits.py
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

INSTRUCTION_BYTES = 16
LISTED_INSTRUCTION = re.compile(
    r"/\*(?P<address>[0-9a-f]{4,})\*/\s+(?P<guard>@!?U?P\w)?\s*(?P<opcode>[\w.]+)(?P<operands>.*?);"
    r"\s*/\* 0x\w+ \*/\s*/\* 0x(?P<high_word>\w+) \*/"
)
REGISTER = re.compile(r"\b(U?R)(\d+)(\.64)?")
PREDICATE = re.compile(r"!?U?P[T\d]")
MEMORY_ACCESS = ("LD", "ST", "ATOM", "RED")
WRITES_NO_REGISTER = re.compile(r"U?.SETP|FCHK|R2P|BAR|BR|CALL|RET|WARPSYNC|NANOSLEEP")

# Instructions of one queue read their operands in order, and those of a unit also finish in order,
# so a wait for a later one serves the earlier ones.
SHARED_MEMORY_UNIT = ("LDS", "STS", "ATOMS", "SHFL")
MEMORY_QUEUE = (*SHARED_MEMORY_UNIT, "LD", "ST", "LDG", "STG", "LDL", "STL", "ATOM", "ATOMG", "RED", "REDG")
# Slow only on cards with few such units, sm_120 among them.
DOUBLE_UNIT = ("DADD", "DMUL", "DFMA", "DSETP")


@dataclass(frozen=True)
class Instruction:
    text: str
    guard: str
    name: str
    reads: frozenset[str]
    writes: frozenset[str]
    # Each is a set of the six counters, as bits.
    held_until_read: int
    held_until_written: int
    waits_for: int
    successors: tuple[int, ...]

    @property
    def is_slow(self) -> bool:
        return bool(self.held_until_read or self.held_until_written) or self.name in MEMORY_QUEUE

    @property
    def unit(self) -> str:
        return "LDS" if self.name in SHARED_MEMORY_UNIT else "DADD" if self.name in DOUBLE_UNIT else self.name

    @property
    def queue(self) -> str:
        return "LD" if self.name in MEMORY_QUEUE else self.unit

    def excludes(self, other: "Instruction") -> bool:
        return self.guard != other.guard and self.guard.replace("!", "") == other.guard.replace("!", "")


def registers_in(operand: str, width: int) -> frozenset[str]:
    """An address says its own width, and other operands have the instruction's."""
    return frozenset(
        f"{kind}{int(first) + i}"
        for kind, first, is_pair in REGISTER.findall(operand)
        for i in range(2 if is_pair else 1 if "[" in operand else width)
    )


def successors_of(place: int, name: str, guard: str, operands: list[str]) -> tuple[int, ...]:
    """Calls and indirect jumps are not followed."""
    if name in ("CALL", "BRX"):
        return ()
    target = (int(operands[-1], 16) // INSTRUCTION_BYTES,) if name == "BRA" else ()
    always_leaves = name in ("EXIT", "RET", "BPT") or (name == "BRA" and len(operands) == 1)
    return target if always_leaves and not guard else (*target, place + 1)


def parse(listed: re.Match[str]) -> Instruction:
    opcode, guard = listed["opcode"], listed["guard"] or ""
    name = opcode.partition(".")[0]
    operands = [operand.strip() for operand in listed["operands"].split(",")]
    width = 1 if not name.startswith(MEMORY_ACCESS) else 4 if ".128" in opcode else 2 if ".64" in opcode else 1
    values = [operand for operand in operands if not PREDICATE.fullmatch(operand)]
    results = 1 if values and "[" not in values[0] and not WRITES_NO_REGISTER.match(name) else 0

    # From bit 46: three bits each for the result's counter and the operands', where 7 is none, and six of waits.
    control = int(listed["high_word"], 16) >> 46
    counted_down = re.match(r"SB(\d)", operands[0]) if name == "DEPBAR" else None
    return Instruction(
        text=" ".join(f"{listed['address']}: {guard} {opcode}{listed['operands']}".split()),
        guard=guard,
        name=name,
        reads=frozenset().union(*(registers_in(value, width) for value in values[results:])),
        writes=frozenset().union(*(registers_in(value, width) for value in values[:results])),
        held_until_written=1 << (control & 7) & 63,
        held_until_read=1 << (control >> 3 & 7) & 63,
        waits_for=control >> 6 & 63 | (1 << int(counted_down[1]) if counted_down else 0),
        successors=successors_of(int(listed["address"], 16) // INSTRUCTION_BYTES, name, guard, operands),
    )


def before_wait(code: list[Instruction], slow: Instruction, *, for_result: bool) -> Iterator[Instruction]:
    """The instructions that can start before `slow` has written its result, or else read its operands."""

    def counters_of(instruction: Instruction) -> int:
        if for_result:
            return instruction.held_until_written if instruction.unit == slow.unit else 0
        return instruction.held_until_written | instruction.held_until_read if instruction.queue == slow.queue else 0

    pending = [(place, counters_of(slow)) for place in slow.successors]
    seen = set(pending)
    while pending:
        place, counters = pending.pop()
        instruction = code[place]
        if instruction.waits_for & counters:
            continue
        if not instruction.excludes(slow):
            yield instruction
        fresh = {(successor, counters | counters_of(instruction)) for successor in instruction.successors} - seen
        seen |= fresh
        pending += fresh


def early_users(code: list[Instruction], slow: Instruction) -> Iterator[Instruction]:
    if slow.writes:
        for later in before_wait(code, slow, for_result=True):
            if later.reads & slow.writes or (later.writes & slow.writes and later.unit != slow.unit):
                yield later
    # Uniform registers are read as the instruction starts.
    operands = {register for register in slow.reads if not register.startswith("U")}
    for later in before_wait(code, slow, for_result=False):
        if later.writes & operands and later.queue != slow.queue:
            yield later


def lost_waits(code: list[Instruction]) -> Iterator[str]:
    for slow in code:
        if slow.is_slow and (later := next(early_users(code, slow), None)):
            yield f"  {later.text}  does not wait for  {slow.text}"


def main() -> int:
    kernels = sys.stdin.read().split("Function : ")[1:]
    if not kernels or not all(LISTED_INSTRUCTION.search(kernel) for kernel in kernels):
        sys.exit("The input has no machine code for sm_70 or later. Give it what cuobjdump -sass prints.")
    faulty = 0
    for kernel in kernels:
        code = [parse(listed) for listed in LISTED_INSTRUCTION.finditer(kernel)]
        if faults := list(lost_waits(code)):
            faulty += 1
            print(kernel.partition("\n")[0], *faults, sep="\n")
    print(f"{faulty} of {len(kernels)} kernels lack a wait")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
