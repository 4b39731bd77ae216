// A loop that hangs on AMD: the compiler joins the two branches for thread 0, and the wave's other lanes go round without
// it. CI shows on this that barrier_loops.awk can fail.

kernel void draw_tickets(global int* counters, global int* out) {
  local volatile int ticket;
  unsigned const rank = __builtin_amdgcn_workitem_id_x();
  for (;;) {
    if (rank == 0) ticket = __atomic_fetch_add(counters, 1, __ATOMIC_RELAXED);
    __builtin_amdgcn_s_barrier();
    if (ticket >= 100) return;
    out[ticket * 64 + rank] = 1;
    __builtin_amdgcn_s_barrier();
    if (rank == 0) __atomic_fetch_add(counters + 1, 1, __ATOMIC_RELAXED);
  }
}
