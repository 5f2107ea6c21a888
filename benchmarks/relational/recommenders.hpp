#pragma once

#include <array>
#include <cstdio>
#include <iostream>
#include <map>
#include <set>
#include <string>

#include "relational_protocols.hpp"

// Last.fm and FilmTrust: the ways to treat zeros, and what side relations change.
namespace protocols {

/// A relation between users and items. A user with few training cells is measured apart.
struct Split {
  Data train, validation, test;
  std::map<std::string, int> degrees;

  /// Deals distinct cells 8 : 1 : 1. Every `thinned`th user, if any, keeps two for training.
  Split(const Path& file, const RelationOptions& kind, std::uint64_t seed, int thinned = 0) {
    Data all;
    sca::io::read_relation(file, all, "main", {"user", "item"});
    for (Data* part : {&train, &validation, &test}) {
      part->add_relation("main", {"user", "item"}, kind);
    }
    const Names &users = all.schema().ids(0), &items = all.schema().ids(1);
    for (const std::string& id : users) train.add_entity("user", id);
    for (const std::string& id : items) train.add_entity("item", id);
    const Cells cells = detail::merged(all.cells()[0]);
    Index dealt = 0;
    for (const Index e : sca::Random(seed).permutation(cells.size())) {
      const std::string& user = users[cells[e][0]];
      const Index tenth = dealt++ % 10;
      if (tenth > 0 && thinned > 0 && cells[e][0] % thinned == 0 && degrees[user] >= 2) continue;
      degrees[user] += tenth > 1;
      (tenth == 0   ? test
       : tenth == 1 ? validation
                    : train)
          .add("main", {user, items[cells[e][1]]},
               kind.unlisted == Unlisted::zero ? 1 : cells.values[e]);
    }
  }

  Model fit(const ModelOptions& options, double& seconds) const {
    Model model(options);
    const Data judge = detail::is_bayesian(options.method) ? Data() : validation;
    const FitReport report = model.fit(train, {.threads = 1, .validation = judge});
    std::cerr << report;
    seconds += report.seconds;
    return model;
  }
};

/// Means over the users, or cells, with at most five training cells, and over the rest.
struct Means {
  std::array<double, 2> sums{}, counts{};

  void add(int degree, double value) {
    sums[degree <= 5] += value;
    counts[degree <= 5] += 1;
  }
  double few() const { return sums[1] / counts[1]; }
  double rest() const { return sums[0] / counts[0]; }
  double all() const { return (sums[0] + sums[1]) / (counts[0] + counts[1]); }
};

/// Adds the first two columns of a file as links.
inline void add_links(const Path& path, Data& data, const Ids& types, const Ids& columns,
                      const RelationOptions& kind) {
  data.add_relation(path.filename().string(), types, kind);
  sca::io::detail::File file = sca::io::detail::read_file(path);
  sca::io::detail::Table table(file, {.header = true});
  std::set<Ids> distinct;
  table.for_each([&](const sca::io::detail::Row& row) {
    distinct.insert({row[table.column(columns[0])], row[table.column(columns[1])]});
  });
  for (const Ids& cell : distinct) data.add(path.filename().string(), cell);
}

/// The share of each user's ten suggestions that `wanted` lists. `known` cells are not suggested.
inline Means precision_at_10(const Split& split, const Model& model, const Data& known,
                             const Data& wanted) {
  std::map<std::string, std::set<std::string>> liked;
  const Cells& cells = wanted.cells()[0];
  for (Index e = 0; e < cells.size(); ++e) {
    liked[wanted.schema().ids(0)[cells[e][0]]].insert(wanted.schema().ids(1)[cells[e][1]]);
  }
  const Ranker ranker(model, known);
  Means means;
  for (const auto& [user, items] : liked) {
    double hits = 0;
    for (const Completion& found : ranker.top("main", {user, open_id}, 10)) {
      hits += items.contains(found.id);
    }
    means.add(split.degrees.at(user), hits / 10);
  }
  return means;
}

inline void print_precision(const char* name, const Split& split, const ModelOptions& options) {
  double seconds = 0;
  const Model model = split.fit(options, seconds);
  Data known = split.train;
  const Cells& cells = split.validation.cells()[0];
  const Schema& names = split.validation.schema();
  for (Index e = 0; e < cells.size(); ++e) {
    known.add("main", {names.ids(0)[cells[e][0]], names.ids(1)[cells[e][1]]});
  }
  const Means test = precision_at_10(split, model, known, split.test);
  std::printf("| %s | %.4f | %.4f | %.4f | %.4f | %.1f |\n", name,
              precision_at_10(split, model, split.train, split.validation).all(), test.all(),
              test.rest(), test.few(), seconds);
}

inline void print_zeros(const Path& folder, Loss loss, Method method) {
  const Split split(folder / "user_artists.dat", {loss, Unlisted::zero}, 0);
  print_precision(std::string(method_names[static_cast<int>(method)]).c_str(), split,
                  {.method = method});
}

inline void print_lastfm(const Path& folder) {
  Split split(folder / "user_artists.dat", links, 0, 4);
  const ModelOptions options;
  print_precision("Listening alone", split, options);
  add_links(folder / "user_friends.dat", split.train, {"user", "user"}, {"userID", "friendID"},
            links);
  print_precision("With friends", split, options);
  add_links(folder / "user_taggedartists.dat.gz", split.train, {"item", "tag"},
            {"artistID", "tagID"}, links);
  print_precision("With friends and artists' tags", split, options);
}

}  // namespace protocols
