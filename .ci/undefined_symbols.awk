# Reads AMD assembly, and fails if it uses a symbol that it does not define, such as a C library's
# function that a builtin has become. No program with that code would link.

/^[^ \t;]+:/ { defined[substr($1, 1, index($1, ":") - 1)] = 1 }
$1 == ".comm" { defined[substr($2, 1, index($2, ",") - 1)] = 1 }
$NF ~ /@(gotpc)?rel32@lo/ { used[substr($NF, 1, index($NF, "@") - 1)] = 1 }

END {
  for (symbol in used) {
    if (symbol in defined) continue
    print "  undefined: " symbol
    ++failures
  }
  exit failures > 0
}
