#!/usr/bin/env bash
# Checks that the C++ in the README and docs/ is code that CI compiles. The line before each cpp
# block must be one of:
#
#   <!-- from examples/NAME.cpp -->   the block is consecutive lines of that file, indentation aside;
#                                     a line "// ..." stands for lines that are left out
#   <!-- signatures -->               the block lists declarations, and is not checked
#
# usage: scripts/check-snippets.sh [PAGE.md...]    paths are from the repository's root
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- README.md docs/*.md

awk '
  function fail(cause) {
    print page ":" start ": " cause > "/dev/stderr"
    failed = 1
  }
  function unindented(line) {
    sub(/^ +/, "", line)
    return line
  }
  # Leaves in `rest` what follows this piece of the block in the example.
  function match_piece(   place) {
    place = index(rest, "\n" piece)
    if (piece == "" || place == 0) {
      fail("this snippet is not in " example)
      example = ""
    }
    rest = substr(rest, place + length(piece))
    piece = ""
  }
  function begin_block(   line) {
    if (inside) fail("this block is not closed")
    inside = 1; page = FILENAME; start = FNR; example = ""; piece = ""; rest = "\n"
    if (before == "<!-- signatures -->") return
    if (before !~ /^<!-- from examples\/[a-z_]+\.[ch]pp -->$/)
      return fail("put <!-- from examples/NAME.cpp --> or <!-- signatures --> before this block")
    example = substr(before, 11, length(before) - 14)
    while ((getline line < example) > 0) rest = rest unindented(line) "\n"
    close(example)
  }

  { text = unindented($0) }
  tolower(text) ~ /^``` *(cpp|c\+\+|cxx)/ { begin_block(); next }
  inside && (text == "```" || text == "// ...") {
    if (example != "") match_piece()
    inside = text != "```"
    next
  }
  inside { piece = piece text "\n" }
  { before = text }
  END {
    if (inside) fail("this block is not closed")
    exit failed
  }
' "$@"
