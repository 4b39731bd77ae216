"""scripts/check_waits.py on small listings, in the form that cuobjdump prints."""

import subprocess
import sys
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_waits.py"
NO_COUNTER = 7


def line(text, written=NO_COUNTER, read=NO_COUNTER, waits=()):
    return text, (written | read << 3 | sum(64 << counter for counter in waits)) << 46


def run(listing):
    return subprocess.run([sys.executable, SCRIPT], input=listing, capture_output=True, text=True, check=False)


def check(*lines):
    listing = "Function : kernel\n"
    for place, (text, high_word) in enumerate([*lines, line("EXIT")]):
        listing += f"  /*{16 * place:04x}*/  {text} ;  /* 0x{0:016x} */\n  /* 0x{high_word:016x} */\n"
    return run(listing)


class CheckWaits(unittest.TestCase):
    def expect_lost(self, *lines):
        result = check(*lines)
        self.assertEqual((result.returncode, result.stderr), (1, ""))
        self.assertIn("1 of 1 kernels", result.stdout)
        return result.stdout

    def expect_sound(self, *lines):
        result = check(*lines)
        self.assertEqual((result.returncode, result.stdout), (0, "0 of 1 kernels lack a wait\n"))

    def test_follows_a_load_round_a_loop(self):
        def loop(waits):
            return (
                line("LD.E R19, desc[UR8][R14.64]", written=3, waits=waits),
                line("IABS R20, R19", waits=[3]),
                line("LDS.U16 R8, [R6+0x2000]", written=4),
                line("LDS.64 R14, [R2]", written=0),
                line("@!P0 BRA 0x0"),
            )

        report = self.expect_lost(*loop([4]))
        self.assertIn("0000: LD.E R19, desc[UR8][R14.64]  does not wait for  0030: LDS.64 R14, [R2]", report)
        self.expect_sound(*loop([0]))

    def test_takes_a_wait_for_a_later_load_of_the_same_unit(self):
        first, use = line("LDS.128 R4, [R2]"), line("FADD R0, R7, R7", waits=[1])
        self.expect_sound(first, line("LDS R8, [R3]", written=1), use)
        self.expect_lost(first, line("LDG.E R8, desc[UR4][R2.64]", written=1), use)

    def test_takes_arithmetic_on_doubles_as_one_unit(self):
        first, use = line("DFMA R8, R20, R10, R8", written=0), line("DMUL R6, R58, R8", waits=[1])
        self.expect_sound(first, line("DADD R12, R2, R4", written=1), use)
        self.expect_lost(first, line("MUFU.RCP R12, R2", written=1), use)
        self.expect_lost(first, use)

    def test_finds_an_operand_that_is_overwritten_too_soon(self):
        store = line("STS.64 [R2], R4", read=2)
        self.expect_lost(store, line("MOV R5, RZ"))
        self.expect_sound(store, line("MOV R5, RZ", waits=[2]))

    def test_skips_what_cannot_run_after_the_load(self):
        load = line("@P0 LDS R4, [R2]", written=0)
        self.expect_sound(load, line("@!P0 MOV R4, RZ"))
        self.expect_lost(load, line("@!P1 MOV R4, RZ"))
        self.expect_sound(load, line("BRA 0x30"), line("MOV R5, R4"))
        self.expect_lost(load, line("@P1 BRA 0x30"), line("MOV R5, R4"))

    def test_refuses_input_without_machine_code(self):
        for listing in ("", "Function : kernel\n  ld.shared.u32 %r1, [%r2];\n"):
            result = run(listing)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("no machine code", result.stderr)
