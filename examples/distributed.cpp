// Trains on pairs that are spread over MPI ranks: mpiexec -n 2 distributed

#include <iostream>
#include <sca/mpi.hpp>
#include <sca/tasks/synthetic.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Every rank has the items and one small sample. Each keeps its own share of the other pairs.
  const sca::SyntheticData data = sca::make_synthetic();
  sca::Pairs share;
  for (sca::Index i = rank; i < data.training.size(); i += ranks) share.add(data.training[i]);

  // The same input gives the same model, so all ranks start alike.
  sca::SCAModel model({.components = 5});
  model.fit(data.items, data.validation, {.threads = 1});
  const auto accuracy = [&] {
    return sca::Evaluation(model.log_odds(data.items, data.test, 1), data.test).accuracy();
  };
  const double before = accuracy();

  sca::mpi::train(model, data.items, share, MPI_COMM_WORLD);
  if (rank == 0) std::cout << "Accuracy went from " << before << " to " << accuracy() << '\n';
  MPI_Finalize();
  return accuracy() > before ? 0 : 1;
}
