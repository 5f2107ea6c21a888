// The default fit on MPI ranks: mpiexec -n 2 ranks pairs|labels

#include <iostream>
#include <string>

#include "sca/mpi.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/synthetic.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const sca::SyntheticData data = sca::make_synthetic({.items = 20000, .pairs = 2000000});
  std::vector<int> classes;
  for (const auto& item : data.items.rowwise()) {
    classes.push_back(4 * (item[0] > 0) + 2 * (item[1] * item[2] > 0) + (item[3] > item[4]));
  }
  sca::SCAModel<> model;
  const sca::FitReport report =
      argc > 1 && std::string(argv[1]) == "labels"
          ? sca::mpi::fit(model, data.items, sca::Labels(classes), MPI_COMM_WORLD)
          : sca::mpi::fit(model, data.items, data.training, MPI_COMM_WORLD);
  if (rank == 0) std::cout << report.seconds << " s, " << report.evaluations << " evaluations\n";
  MPI_Finalize();
}
