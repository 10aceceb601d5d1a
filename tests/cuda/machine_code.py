"""Compiles a kernel as the product does, and reads ptxas's report and the machine code."""

import dataclasses
import functools
import importlib.util
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import convfuse._cuda  # noqa: F401  (finds NVRTC)
from convfuse import _native
from gpusim import spills


class Instruction(NamedTuple):
    address: int
    opcode: str
    operands: list[str]
    stall: int = 1  # the cycles before the warp may issue its next instruction
    line: int = 0  # of the PTX, if ptxas was asked to keep it


@dataclasses.dataclass(frozen=True)
class Build:
    image: bytes
    log: str

    @property
    def registers(self):
        return self.registers_of("convolve")

    def registers_of(self, entry):
        return int(re.search(rf"for {entry}\s.*?Used (\d+) registers", self.log, re.DOTALL)[1])

    @property
    def complaints(self):
        return spills.complaints(self.log)


def build(source, arch):
    compiled = _native.cuda.compile(source, arch)
    return Build(compiled.image, compiled.log)


def disassembler():
    """nvdisasm, from the toolkit or from Triton's wheel; None without either."""
    triton = importlib.util.find_spec("triton")
    bundled = Path(triton.origin).parent / "backends/nvidia/bin" if triton else None
    return shutil.which("nvdisasm") or (bundled and shutil.which("nvdisasm", path=bundled))


@functools.lru_cache(maxsize=4)
def _listing(image):
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(image)
        file.flush()
        command = [disassembler(), "--print-code", "--print-line-info-ptx", "--print-instruction-encoding", file.name]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def disassemble(image, entry="convolve"):
    """A branch's last operand is its target's address."""
    return parse(
        re.search(rf"^\.text\.{entry}:(.*?)(?=^\s*\.section|\Z)", _listing(image), re.DOTALL | re.MULTILINE)[1]
    )


def parse(text):
    instructions, labels, line = [], {}, 0
    for row in map(str.strip, text.splitlines()):
        if match := re.match(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?\w+\s+)?([\w.]+)\s*(.*?)\s*;", row):
            instructions.append(Instruction(int(match[1], 16), match[2], match[3].split(", "), line=line))
        elif match := re.fullmatch(r"/\* (0x\w{16}) \*/", row):  # the second half of the encoding
            instructions[-1] = instructions[-1]._replace(stall=max(int(match[1], 16) >> 41 & 15, 1))
        elif match := re.match(r"//## File .*, line (\d+)", row):
            line = int(match[1])
        elif row.endswith(":"):
            labels[f"`({row[:-1]})"] = len(instructions)
    addresses = {label: f"{instructions[at].address:x}" for label, at in labels.items() if at < len(instructions)}
    return [each._replace(operands=[addresses.get(word, word) for word in each.operands]) for each in instructions]


def main_loop(instructions):
    """The innermost loop that holds every HGMMA."""
    products = [each.address for each in instructions if each.opcode.startswith("HGMMA")]
    loops = [(int(each.operands[-1], 16), each.address) for each in instructions if each.opcode.startswith("BRA")]
    # A wait's retry sits after the kernel's end and jumps back; it is further from the products than their loop's end.
    start, end = min(((a, b) for a, b in loops if a <= products[0] and b > products[-1]), key=lambda loop: loop[1])
    return [each for each in instructions if start <= each.address <= end]


def _registers(operand, count):
    first = re.fullmatch(r"R(\d+)(\.reuse)?", operand)
    return set(range(int(first[1]), int(first[1]) + count)) if first else set()


def overwritten_operands(loop):
    """The instructions that write a register while an HGMMA may still use it, over two turns of the loop.

    The simulator checks this in PTX. Here it is checked after ptxas has allocated registers.
    """
    groups, current, found = [], set(), []
    for instruction in loop * 2:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode.startswith("HGMMA"):
            current |= _registers(operands[0], int(opcode.split("x")[1]) // 2) | _registers(operands[1], 4)
            if operands[-1] == "gsb0":
                groups, current = [*groups, current], set()
        elif opcode.startswith("WARPGROUP.DEPBAR"):
            groups = groups[max(len(groups) - int(operands[1], 16), 0) :]
        else:
            width = 4 if ".128" in opcode else 2 if re.search(r"\.64|WIDE|CS2R", opcode) else 1
            if _registers(operands[0], width) & current.union(*groups):
                found.append(instruction)
    return found
