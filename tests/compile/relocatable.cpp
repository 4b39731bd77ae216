// The kernels that call functions which are not inlined, for CUDA's relocatable device code.

#include <emmer/fft.hpp>

namespace {

using Signal = Kokkos::View<Kokkos::complex<float>*>;

struct TransformInTeam {
  Signal signal;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& member) const {
    emmer::team::fft(member, signal);
  }
};

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Signal const signal("signal", 8);
  emmer::fft(Kokkos::DefaultExecutionSpace{}, signal, signal);
  Kokkos::TeamPolicy<> teams(1, Kokkos::AUTO);
  teams.set_scratch_size(0, Kokkos::PerTeam(emmer::team::fft_scratch_size<Signal::value_type>(8)));
  Kokkos::parallel_for("transform_in_team", teams, TransformInTeam{signal});
}
