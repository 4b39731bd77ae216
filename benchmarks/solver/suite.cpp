// Assembly of the elasticity example's triplets, and its whole step: an assembly and 100
// iterations.

#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "../harness.hpp"
#include "peers.hpp"

namespace bench {
namespace {

/// The example's triplets, and the matrix that atomic adds make of them.
class Cube {
 public:
  solid::Triplets triplets;
  emmer::AssemblyPlan<Memory> plan;
  Csr<double> matrix;

  explicit Cube(int side)
      : triplets(triplets_of(side)),
        plan(make_plan(Space{})),
        matrix(added_atomically()),
        problem_(matrix) {}

  template <class On>
  emmer::AssemblyPlan<Memory> make_plan(On const& on) const {
    int const size = triplets.mesh.unknowns();
    return emmer::plan_assembly(on, size, size, triplets.rows, triplets.columns);
  }

  template <class Matrix>
  bool is_matrix(Matrix const& found) const {
    emmer::spmv(Space{}, 1, found, problem_.x, 0, problem_.y);
    return problem_.is_product(on_host(problem_.y));
  }

  Work work() const {
    auto const count = static_cast<double>(triplets.values.size());
    return {.bytes = 12 * count + 8 * static_cast<double>(matrix.nnz()), .keys = count};
  }

  /// Times run() on a matrix whose values begin as zeros.
  template <class Matrix>
  double time_assembly(
      State& state, Matrix const& target, std::function<void()> const& run,
      std::function<void()> const& fetch = [] {}) const {
    emmer::assemble(Space{}, plan, Array<double>("zeros", triplets.values.size()), target);
    return measure(state, work(), {run, [&] { return fetch(), is_matrix(target); }});
  }

  template <class Matrix>
  double time_emmer(State& state, Matrix const& target) const {
    emmer::Context context{Space{}};
    return time_assembly(state, target,
                         [&] { emmer::assemble(context, plan, triplets.values, target); });
  }

  Csr<double> new_matrix() const { return emmer::assemble(Space{}, plan, triplets.values); }

 private:
  static solid::Triplets triplets_of(int side) {
    solid::Triplets made{solid::Mesh{side}};
    made.set_indices();
    made.set_values();
    return made;
  }

  Csr<double> added_atomically() const {
    Csr<double> sums = emmer::assemble(Space{}, plan, triplets.values);
    AtomicAssembly(sums, triplets.rows, triplets.columns).run(triplets.values, sums.values());
    return sums;
  }

  Problem<double> problem_;
};

double plan_with_emmer(State& state, Cube const& cube) {
  emmer::Context context{Space{}};
  emmer::AssemblyPlan<Memory> plan;
  return measure(
      state, cube.work(),
      {[&] { plan = cube.make_plan(context); },
       [&] { return cube.is_matrix(emmer::assemble(Space{}, plan, cube.triplets.values)); },
       [&] { plan = {}; }});
}

double assemble_with_atomics(State& state, Cube const& cube) {
  auto const matrix = cube.new_matrix();
  AtomicAssembly const atomics(matrix, cube.triplets.rows, cube.triplets.columns);
  return cube.time_assembly(state, matrix,
                            [&] { atomics.run(cube.triplets.values, matrix.values()); });
}

/// The error falls by a factor that grows with the side, but that is well over this in 100 steps.
template <class Library>
double time_solver_step(State& state, Cube const& cube) {
  Library const library(cube.triplets);
  solid::Solver solver{cube.triplets.mesh.unknowns()};
  auto const run = [&] {
    solver.start(library, cube.triplets);
    while (solver.steps < 100) solver.step(library);
  };
  return measure(state, {.keys = cube.work().keys},
                 {run, [&] { return solid::patch_error(cube.triplets.mesh, solver.x) < 3e-4; }});
}

void add_cube(int side) {
  auto const cube = std::make_shared<std::optional<Cube>>();
  auto const row = [=](std::string const& name, Role role,
                       std::function<double(State&, Cube const&)> const& body) {
    return Row{name, role, [=](State& state) {
                 if (!*cube) cube->emplace(side);
                 return body(state, **cube);
               }};
  };
  std::string const name = "hexahedra_" + std::to_string(side) + "^3";

  std::vector<Row> plans;
#ifdef EMMER_WITH_CUB
  plans.push_back(row("Thrust", Role::peer, [](State& state, Cube const& given) {
    ThrustPlan const plan{given.triplets};
    ThrustPlan::Storage storage;
    Index entries = 0;
    return measure(
        state, given.work(),
        {[&] { entries = plan.run(storage); }, [&] { return entries == given.matrix.nnz(); }});
  }));
#endif
  plans.push_back(row("emmer", Role::ours, plan_with_emmer));
  add_case("plan_assembly/" + name, plans);

  std::vector<Row> assemblies{row("atomics", Role::peer, assemble_with_atomics)};
#ifdef EMMER_WITH_PETSC
  assemblies.push_back(row(
      "PETSc", Role::peer,
      [petsc = std::make_shared<std::optional<PetscAssembly>>()](State& state, Cube const& given) {
        if (!*petsc) petsc->emplace(given.triplets);
        auto const matrix = given.new_matrix();
        return given.time_assembly(
            state, matrix, [&] { (*petsc)->run(given.triplets.values); },
            [&] { (*petsc)->copy_values(matrix.values()); });
      }));
#endif
  assemblies.push_back(row("emmer_csr", Role::ours, [](State& state, Cube const& given) {
    return given.time_emmer(state, given.new_matrix());
  }));
  assemblies.push_back(row("emmer_sliced_ell", Role::ours, [](State& state, Cube const& given) {
    return given.time_emmer(state, emmer::to_sliced_ell(Space{}, given.matrix));
  }));
  assemblies.push_back(row("emmer_optimized", Role::ours, [](State& state, Cube const& given) {
    return given.time_emmer(state, emmer::optimize(Space{}, given.matrix));
  }));
  add_case("assemble/" + name, assemblies);

  add_case("elasticity_step/" + name,
           {row(peer_product_name, Role::peer, time_solver_step<PeerLibrary>),
            row("emmer", Role::ours, time_solver_step<solid::Emmer>)});
}

}  // namespace

void add_cases(Options const& options) {
  for (Index const side :
       options.lengths.empty() ? std::vector<Index>{on_gpu ? 56 : 36} : options.lengths) {
    if (side < 2 || side > 150) throw std::invalid_argument("a cube's side must be from 2 to 150");
    add_cube(static_cast<int>(side));
  }
}

}  // namespace bench
