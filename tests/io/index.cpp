#include <set>

#include "catch.hpp"
#include "io/scratch.hpp"
#include "sca/hnsw.hpp"
#include "sca/io/index_file.hpp"

namespace {
namespace index_test {

using sca::Index;
using Full = sca::FullMetric<float>;

/// Two sharp components with three features each, of which they may share most.
sca::RuntimeModel two_respects(bool overlapping) {
  Eigen::MatrixXf first = Eigen::MatrixXf::Identity(3, 6) * 30;
  Eigen::MatrixXf second = first.rowwise().reverse();
  if (overlapping) second = first + second / 20;
  return sca::RuntimeModel(sca::SCAModel<Full>::from_parameters(
      sca::NoisyOr<Full>({sca::Component(Full(first)), sca::Component(Full(second))})));
}

/// The share of the hits of exact search among the `held` rows of `items` that an index finds.
double recall(const sca::ItemIndex& index, const Eigen::MatrixXd& items,
              const Eigen::MatrixXd& queries) {
  const std::vector<Index> held = index.numbers();
  const auto truth = index.model().search(sca::ItemView(items).select(held), queries, {});
  const auto found = index.search(queries);
  double right = 0;
  double wanted = 0;
  for (Index query = 0; query < queries.rows(); ++query) {
    REQUIRE(found[query].size() == truth[query].size());
    REQUIRE(std::ranges::is_sorted(found[query], std::greater(), &sca::Hit::log_odds));
    for (const sca::Hit& hit : truth[query]) {
      right +=
          static_cast<double>(std::ranges::count(found[query], held[hit.item], &sca::Hit::item));
      ++wanted;
    }
  }
  return right / wanted;
}

TEST_CASE("An index that is changed and saved finds what exact search finds") {
  const bool approximate = GENERATE(false, true);
  const bool overlapping = GENERATE(false, true);
  const sca::GraphMaker graphs = approximate ? sca::hnsw : nullptr;
  const double least = approximate ? 0.99 : 1;
  sca::Random random(4);
  const Eigen::MatrixXd items = random.normal(3000, 6).array() + 1e6;
  const Eigen::MatrixXd queries = random.normal(100, 6).array() + 1e6;
  sca::ItemIndex index(two_respects(overlapping), graphs);
  CHECK(index.search(queries)[0].empty());
  for (const Index count : {3, 2500, 400, 90, 6, 1}) {
    const Index next = index.next_number();
    CHECK(index.add(items.middleRows(next, count)) == next);
  }
  CHECK(index.graphs() == (!approximate ? 0 : overlapping ? 1 : 2));
  CHECK(recall(index, items, queries) >= least);

  std::set<Index> best;
  for (const auto& hits : index.search(queries)) best.insert(hits[0].item);
  index.remove({best.begin(), best.end()});
  CHECK(index.size() == 3000 - std::ssize(best));
  CHECK(recall(index, items, queries) >= least);
  CHECK_ERROR(index.remove({*best.begin()}), "the index has no item");
  CHECK_ERROR(index.add(items.leftCols(5)), "5 features");
  const Index own = index.numbers()[0];
  CHECK(index.neighbors({own})[0][0].item == index.search(items.row(own))[0][1].item);

  const Scratch folder;
  const auto path = folder / "items.index";
  sca::io::save_index(path, index);
  sca::ItemIndex loaded = sca::io::load_index(path, index.model(), sca::hnsw).index;
  CHECK(loaded.numbers() == index.numbers());
  CHECK(loaded.graphs() == index.graphs());
  CHECK(recall(loaded, items, queries) >= least);
  CHECK(loaded.add(queries) == 3000);
  CHECK(loaded.search(queries)[7][0].item == 3007);
  CHECK(recall(sca::io::load_index(path, two_respects(!overlapping), sca::hnsw).index, items,
               queries) >= least);

  const std::string bytes = sca::io::detail::read_file(path).bytes;
  const double gone = items(*best.begin(), 0);
  CHECK(!bytes.contains(std::string_view(reinterpret_cast<const char*>(&gone), sizeof gone)));
  sca::io::write_file(path, bytes.substr(0, bytes.size() - 9));
  CHECK_ERROR(sca::io::load_index(path, index.model()), "cut short or damaged");
}

TEST_CASE("An item takes the place of the one with its id") {
  const Eigen::MatrixXd items = sca::Random(5).normal(3, 6);
  sca::io::NamedIndex named{sca::ItemIndex(two_respects(false))};
  named.add(items.topRows(2), {"ann", "bo"});
  named.add(items.bottomRows(1), {"ann"});
  CHECK(named.index.numbers() == std::vector<Index>{1, 2});
  named.remove({"bo"});
  CHECK(named.id(named.index.search(items)[1].at(0).item) == "ann");
  CHECK_ERROR(named.remove({"bo"}), "no item \"bo\"");
  CHECK_ERROR(named.add(items, {}), "need them too");
}

}  // namespace index_test
}  // namespace
