#include <sca/similarity/full_metric.hpp>
#include <sca/similarity/noisy_or.hpp>

#ifdef WITH_IO
#include <fstream>
#include <sca/io/items.hpp>
#endif

#ifdef WITH_RDF
#include <sca/io/rdf/ntriples.hpp>

#if !__has_include(<tao/pegtl.hpp>)
#error "PEGTL is not on the path"
#endif
#endif

int main() {
#ifdef WITH_IO
  std::ofstream("items.csv") << "x,y\n1,2\n3,4\n";
  if (sca::io::read_items("items.csv").rows() != 2) return 1;
#endif
#ifdef WITH_RDF
  std::ofstream("graph.nt") << "<a:s> <a:p> <a:o> .\n";
  sca::relational::Data graph;
  sca::io::read_ntriples("graph.nt", graph);
  if (graph.cells().at(0).size() != 1) return 1;
#endif
  using Metric = sca::FullMetric<float>;
  const sca::Component<Metric> component(Metric(Eigen::MatrixXf::Identity(2, 2)));
  const sca::NoisyOr<Metric> model({component});
  const Eigen::Vector2f here(0, 0);
  const Eigen::Vector2f far(3, 3);
  return model.similarity(here, here) > 0.9F && model.similarity(here, far) < 0.1F ? 0 : 1;
}
