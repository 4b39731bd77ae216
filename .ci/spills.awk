# Reads AMD assembly that has been through c++filt, and prints each kernel that spills vector registers,
# or keeps arrays in private memory, which is as slow. Fails if one is hot: a team kernel of the library.
# The mixed-radix FFT kernel sets rows aside in private memory on purpose, so there only spills count.
# Scalar registers spill into lanes of vector ones, which is cheap.

# The compiler may reserve private bytes that no instruction uses. A kernel's code comes before its descriptor.
$1 ~ /^(scratch|buffer)_(load|store)|^s_swappc/ || /src_private_base/ { accesses_private = 1 }
$1 == ".amdhsa_kernel" {
  sub(/^[ \t]*\.amdhsa_kernel /, "")
  if (!accesses_private) needs_no_private[$0] = 1
  accesses_private = 0
}

/^    \.name:/ {
  name = $0
  sub(/^ *\.name: */, "", name)
  private_is_unused = name in needs_no_private
  hot = name ~ /emmer::detail::[a-z0-9]+::backend::TeamFunctor</
  sub(/^[^<]*</, "", name)
  sub(/, Kokkos::(Team|Range|MDRange)Policy<.*/, "", name)
  sub(/^Kokkos::Impl::ParallelFor</, "", name)
  gsub(/emmer::detail::/, "", name)
}
$1 == ".private_segment_fixed_size:" { private_bytes = private_is_unused ? 0 : $2 }
$1 == ".vgpr_count:" { registers = $2 }
$1 == ".vgpr_spill_count:" {
  hot_kernels += hot
  if (hot && registers > most_registers) most_registers = registers
  if ($2 == 0 && (private_bytes == 0 || name ~ /::MixedRadixKernel</)) next
  failures += hot
  printf "  %s: %d registers, %d spilled, %d private bytes: %s\n", hot ? "hot" : "other", registers, $2, private_bytes, name
}

END {
  printf "  %d of %d hot kernels spill; the most registers in one are %d\n", failures, hot_kernels, most_registers
  exit failures > 0 || hot_kernels == 0
}
