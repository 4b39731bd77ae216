# Reads AMD assembly that has been through c++filt, and fails if a loop with a barrier lets a wave's lanes leave one by
# one. Those that stay then pass the barrier without the others, and may wait for ever for what one of them would store.
# The compiler's comments name each block's loop, and each loop's parents.

/^\t\.type\t.*,@function$/ {
  kernel = $0
  sub(/^\t\.type\t/, "", kernel)
  sub(/, Kokkos::(Team|Range|MDRange)Policy<.*|,@function$/, "", kernel)
  sub(/.*Kokkos::Impl::ParallelFor</, "", kernel)
  gsub(/emmer::detail::/, "", kernel)
}

/^(\.LBB[0-9_]+|; %bb\.[0-9]+):/ {
  block = substr($1, 3, length($1) - 3)
  loop = parent = ""
}
match($0, /in Loop: Header=BB[0-9_]+/) { loop = substr($0, RSTART + 16, RLENGTH - 16) }
match($0, /Parent Loop BB[0-9_]+/) { parent = substr($0, RSTART + 12, RLENGTH - 12) }
/This (Inner )?Loop Header/ {
  loop = block
  parent_of[loop] = parent
}

loop != "" && $1 == "s_barrier" { has_barrier[loop] = 1 }
loop != "" && /^\ts_and(n2|_not1)_b(32|64) exec(_lo)?, exec/ { masking_kernel[loop] = kernel }

END {
  for (inner in has_barrier) for (loop = inner; loop != ""; loop = parent_of[loop]) holds_barrier[loop] = 1
  for (loop in holds_barrier) {
    ++loops
    if (!(loop in masking_kernel)) continue
    ++failures
    printf "  the exit of loop %s masks lanes: %s\n", loop, masking_kernel[loop]
  }
  printf "  %d of %d loops with a barrier mask lanes\n", failures, loops
  exit failures > 0 || loops == 0
}
